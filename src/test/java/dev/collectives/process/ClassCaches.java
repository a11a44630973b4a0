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
 * Records class caches before the first test, because a JVM starts in less than half the time with one. The quick run
 * starts few ranks, so it records only the launcher's. JUnit finds this class as a service.
 */
public final class ClassCaches implements BeforeAllCallback {
    private static final Path FOLDER = Path.of("target/caches").toAbsolutePath();
    private static final Path PROBES = FOLDER.resolve("probes.jar");
    private static final Path LAUNCHER = FOLDER.resolve("launcher.aot");
    private static final List<String> RECORD_LAUNCHER =
            List.of("-XX:AOTCacheOutput=" + LAUNCHER, "-XX:-AOTRecordTraining");

    private static volatile boolean launcherRecorded;
    private static volatile boolean ranksRecorded;

    @Override
    public void beforeAll(ExtensionContext context) throws Exception {
        recordOnce();
    }

    static List<String> forLauncher() {
        return ranksRecorded
                ? List.of("-XX:AOTCache=" + LAUNCHER, "-Dapp.caches=" + FOLDER)
                : launcherRecorded ? List.of("-XX:AOTCache=" + LAUNCHER) : List.of();
    }

    static List<String> forProbes() {
        return ranksRecorded ? List.of("-XX:AOTCache=" + FOLDER.resolve("probe.aot")) : List.of();
    }

    /** For a rank that runs the jar of {@code app}, or a copy with the same times. */
    static List<String> forApp() {
        return ranksRecorded ? List.of("-XX:SharedArchiveFile=" + FOLDER.resolve("fast.jsa")) : List.of();
    }

    static String probeClassPath() {
        return ranksRecorded ? jars() : System.getProperty("java.class.path");
    }

    /** A cache takes no classes from folders. */
    private static String jars() {
        return Stream.of(System.getProperty("java.class.path").split(":", -1))
                .filter(entry -> entry.endsWith(".jar"))
                .collect(Collectors.joining(":", PROBES + ":", ""));
    }

    /** An IDE puts the modules' folders on the class path in place of their jars. */
    private static boolean libraryIsInJars() {
        return !System.getProperty("java.class.path").contains("/collectives-core/target/classes");
    }

    private static synchronized void recordOnce() throws Exception {
        if (launcherRecorded) {
            return;
        }
        Files.createDirectories(FOLDER);
        if (System.getProperty("tests.left-out", "").contains("slow") || !libraryIsInJars()) {
            Run.toEnd(Commands.with(
                            Commands.java(RECORD_LAUNCHER), "-jar", Commands.APP, "launch", "--ranks=1", "true"))
                    .succeeded();
        } else {
            recordLauncherAndRanks();
            ranksRecorded = true;
        }
        launcherRecorded = true;
    }

    private static void recordLauncherAndRanks() throws Exception {
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "--create", "--file=" + PROBES, "-C", "target/test-classes", "dev");
        ProcessBuilder launcher =
                Commands.with(Commands.java(RECORD_LAUNCHER), "-Dapp.caches=" + FOLDER, "-Dapp.caches.record=true");
        try (Run demo = new Run(Commands.with(launcher, "-jar", Commands.APP, "demo", "--ranks", "2"));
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
    }
}
