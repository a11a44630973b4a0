package dev.collectives.ucx;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Lists what the jar bundles. Names are relative to the folder of the libraries.
 *
 * @param digest a hash of all the files
 * @param architecture the {@code os.arch} on which they run
 * @param links the symbolic links, with the file to which each leads
 */
record BundleIndex(String digest, String architecture, List<String> files, Map<String, String> links) {
    static final String NAME = "index";

    /** Stands for the folder of the libraries in the paths that they hold. */
    static final String FOLDER = "@ucx-bundle@";

    /** Conda leaves room for a prefix of 255 bytes in each of those paths. */
    static final int MAX_FOLDER_BYTES = 255;

    static BundleIndex parse(String text) {
        List<String[]> lines = text.lines().map(line -> line.split(" ", -1)).toList();
        List<String> files = new ArrayList<>();
        Map<String, String> links = new TreeMap<>();
        for (String[] entry : lines.subList(1, lines.size())) {
            if (entry.length == 1) {
                files.add(entry[0]);
            } else {
                links.put(entry[0], entry[1]);
            }
        }
        return new BundleIndex(lines.getFirst()[0], lines.getFirst()[1], files, links);
    }

    String format() {
        List<String> lines = new ArrayList<>(List.of(digest + " " + architecture));
        lines.addAll(files);
        links.forEach((name, target) -> lines.add(name + " " + target));
        return String.join("\n", lines);
    }
}
