package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.MixedProbe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Class caches, with which a JVM starts in half the time. The full run starts hundreds, so it makes them before its first
 * test. JUnit finds this class as a service.
 */
public final class ClassCaches implements BeforeAllCallback {
    private static final Path FOLDER = Path.of("target/caches").toAbsolutePath();
    private static final Path PROBES = FOLDER.resolve("probes.jar");

    private static volatile boolean made;

    @Override
    public void beforeAll(ExtensionContext context) throws Exception {
        if (!made && !System.getProperty("tests.left-out", "").contains("slow")) {
            make();
        }
    }

    static List<String> forLauncher() {
        return made ? List.of("-XX:AOTCache=" + FOLDER.resolve("launcher.aot"), "-Dapp.caches=" + FOLDER) : List.of();
    }

    static List<String> forProbes() {
        return made ? List.of("-XX:AOTCache=" + FOLDER.resolve("probe.aot")) : List.of();
    }

    /** For a rank that runs the jar of {@code app}, or a copy with the same times. */
    static List<String> forApp() {
        return made ? List.of("-XX:SharedArchiveFile=" + FOLDER.resolve("fast.jsa")) : List.of();
    }

    static String probeClassPath() {
        return made ? jars() : System.getProperty("java.class.path");
    }

    /** A cache takes no classes from folders. */
    private static String jars() {
        return Stream.of(System.getProperty("java.class.path").split(":", -1))
                .filter(entry -> entry.endsWith(".jar"))
                .collect(Collectors.joining(":", PROBES + ":", ""));
    }

    private static void make() throws Exception {
        Files.createDirectories(FOLDER);
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "--create", "--file=" + PROBES, "-C", "target/test-classes", "dev");
        List<String> recording = List.of(
                "-XX:AOTCacheOutput=" + FOLDER.resolve("launcher.aot"),
                "-XX:-AOTRecordTraining",
                "-Dapp.caches=" + FOLDER,
                "-Dapp.caches.record=true");
        try (Run demo = new Run(Commands.with(Commands.java(recording), "-jar", Commands.APP, "demo", "--ranks", "2"));
                Job probes = new Job(MixedProbe.class, 2)) {
            ProcessBuilder first = Commands.onClassPath(probes.command(), _ -> jars());
            first.command()
                    .addAll(
                            first.command().indexOf("-cp"),
                            List.of("-XX:AOTCacheOutput=" + FOLDER.resolve("probe.aot"), "-XX:-AOTRecordTraining"));
            probes.start();
            assertThat(probes.start(first).awaitExit(Duration.ofMinutes(5))).isZero();
            demo.await().succeeded();
        }
        made = true;
    }
}
