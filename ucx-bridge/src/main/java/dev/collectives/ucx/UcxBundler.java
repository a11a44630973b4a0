package dev.collectives.ucx;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Copies a UCX into the jar's resources, as a step of the build. One from conda-forge needs a newer rdma-core than
 * distributions have, so that is bundled with it. One from a distribution uses the distribution's.
 */
final class UcxBundler {
    private static final String RDMA_LIBRARIES = "lib{ibverbs,rdmacm,mlx5,efa}.so.1";
    private static final Pattern CONDA_BUILD_FOLDER =
            Pattern.compile("/home/conda/[\\w/]*build_artifacts/[\\w-]+(/_h_env\\w*)?");

    private final Path prefix;
    private final Path libraries;
    private final Path bundle;
    private final boolean isConda;
    private final MessageDigest digest = MessageDigest.getInstance("SHA-256");
    private final List<String> files = new ArrayList<>();
    private final Map<String, String> links = new TreeMap<>();
    private final Map<Path, String> namesBySource = new HashMap<>();

    private UcxBundler(Path prefix, Path bundle) throws NoSuchAlgorithmException {
        this.prefix = prefix;
        this.bundle = bundle;
        libraries = UcxLibrary.librariesUnder(prefix);
        isConda = Files.isDirectory(prefix.resolve("conda-meta"));
    }

    /** Takes the prefix of a UCX, and the folder to fill. */
    static void main(String[] arguments) throws IOException, NoSuchAlgorithmException {
        new UcxBundler(Path.of(arguments[0]).toAbsolutePath().normalize(), Path.of(arguments[1])).write();
    }

    private void write() throws IOException {
        add(libraries, "", "libuc?.so.0");
        add(libraries, "ucx/", "libuct_*.so.0");
        if (isConda) {
            add(libraries, "", RDMA_LIBRARIES);
            add(libraries, "", "libnl{,-route}-3.so.200");
            add(libraries, "libibverbs/", "*.so");
            add(prefix, "etc/libibverbs.d/", "*.driver");
        }
        String hash = HexFormat.of().formatHex(digest.digest(), 0, 16);
        Files.writeString(
                bundle.resolve(BundleIndex.NAME), new BundleIndex(hash, Platform.ARCHITECTURE, files, links).format());
    }

    private void add(Path root, String folder, String glob) throws IOException {
        Map<String, Path> sources = new TreeMap<>();
        if (Files.isDirectory(root.resolve(folder))) {
            try (DirectoryStream<Path> found = Files.newDirectoryStream(root.resolve(folder), glob)) {
                found.forEach(source -> sources.put(folder + source.getFileName(), source));
            }
        }
        // The modules for GPUs need a toolkit beside them.
        sources.keySet().removeIf(name -> name.matches("ucx/.*(cuda|gda|rocm).*"));
        for (Map.Entry<String, Path> source : sources.entrySet()) {
            // A second copy of a provider would be loaded as another library, with another state.
            String earlier = namesBySource.putIfAbsent(source.getValue().toRealPath(), source.getKey());
            if (earlier == null) {
                copy(source.getValue(), source.getKey());
            } else {
                links.put(source.getKey(), earlier);
            }
        }
    }

    private void copy(Path source, String name) throws IOException {
        byte[] content = Files.readAllBytes(source);
        if (isConda) {
            for (Path installed : List.of(prefix, prefix.toRealPath())) {
                EmbeddedPaths.replace(content, installed + "/lib", BundleIndex.FOLDER);
                EmbeddedPaths.replace(content, installed.toString(), BundleIndex.FOLDER);
            }
            CONDA_BUILD_FOLDER
                    .matcher(new String(content, ISO_8859_1))
                    .results()
                    .map(MatchResult::group)
                    .distinct()
                    .sorted(Comparator.reverseOrder())
                    .forEach(folder -> EmbeddedPaths.blank(content, folder));
        }
        Files.createDirectories(requireNonNull(bundle.resolve(name).getParent()));
        Files.write(bundle.resolve(name), content);
        digest.update(content);
        files.add(name);
    }
}
