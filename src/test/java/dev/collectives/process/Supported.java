package dev.collectives.process;

import static dev.collectives.process.Commands.CHECKOUT;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The UCX versions and the commits that the files in {@code config} list. */
final class Supported {
    static final String BUNDLED_UCX = "1.22.0";

    private Supported() {}

    static List<String> ucxVersions() {
        return listed("ucx-versions.txt");
    }

    /** Returns the latest listed commit, or all of them in a soak run. */
    static List<String> commits() {
        List<String> all = listed("earlier-commits.txt");
        return Soak.ENABLED ? all : List.of(all.getLast());
    }

    /** Returns the property that loads this version of UCX, which {@code ./collectives test --all} provides. */
    static String ucxHome(String version) throws IOException {
        Path home = CHECKOUT.resolve(".toolchain/ucx-" + version);
        assumeTrue(
                Files.isDirectory(home) || System.getenv("CI") != null,
                "./collectives test --all provides UCX " + version);
        return "collectives.ucx.home=" + home.toRealPath();
    }

    private static List<String> listed(String file) {
        try {
            return Files.readAllLines(CHECKOUT.resolve("config").resolve(file)).stream()
                    .map(line -> line.replaceFirst("#.*", "").strip())
                    .filter(line -> !line.isEmpty())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
