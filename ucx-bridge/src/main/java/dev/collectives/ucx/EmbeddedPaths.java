package dev.collectives.ucx;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/** Rewrites the paths that a native library holds as C strings, without moving any other byte. */
final class EmbeddedPaths {
    private EmbeddedPaths() {}

    /** Replaces a folder wherever a path has it. A longer one needs zeros after the string, which conda leaves there. */
    static void replace(byte[] library, String folder, String replacement) {
        String text = new String(library, ISO_8859_1);
        String from = asBytes(folder);
        for (int start = text.indexOf(from), end; start >= 0; start = text.indexOf(from, end)) {
            end = text.indexOf('\0', start);
            String path = text.substring(start, end).replace(from, asBytes(replacement));
            byte[] padded = (path + "\0".repeat(Math.max(1, end - start - path.length()))).getBytes(ISO_8859_1);
            if (text.substring(end, start + padded.length).chars().anyMatch(unit -> unit != 0)) {
                throw new IllegalArgumentException("A library has no room for the path " + path);
            }
            System.arraycopy(padded, 0, library, start, padded.length);
        }
    }

    /** Overwrites a folder with slashes, so that the tables of debugging information keep their offsets. */
    static void blank(byte[] library, String folder) {
        replace(library, folder, "." + "/".repeat(folder.length() - 1));
    }

    private static String asBytes(String path) {
        return new String(path.getBytes(UTF_8), ISO_8859_1);
    }
}
