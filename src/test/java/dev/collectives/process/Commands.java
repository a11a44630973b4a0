package dev.collectives.process;

import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Builds command lines for the jars of this build. None runs the checkout's script, which would rebuild the jars under
 * test.
 */
final class Commands {
    static final Path CHECKOUT = Path.of(System.getProperty("checkout")).normalize();
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    /** The application's jar. Its manifest names the other jars. */
    static final String APP = CHECKOUT.resolve("app/target/collectives-app.jar").toString();

    private Commands() {}

    /** Returns the Java command that {@code ./collectives} runs for these arguments. */
    static ProcessBuilder collectives(String... arguments) {
        return with(with(java(ClassCaches.forLauncher()), "-jar", APP), arguments);
    }

    static ProcessBuilder launch(int ranks, String... command) {
        return with(collectives("launch", "--ranks", String.valueOf(ranks), "--"), command);
    }

    /** Launches a program of these tests. */
    static ProcessBuilder launch(int ranks, Class<?> main, String... arguments) {
        return launch(ranks, with(probe(main), arguments).command().toArray(String[]::new));
    }

    /** Runs a program of these tests, which has the starter and not the jars of {@code app}. */
    static ProcessBuilder probe(Class<?> main) {
        return with(java(ClassCaches.forProbes()), "-cp", ClassCaches.probeClassPath(), main.getName());
    }

    /** Changes the class path of a {@link #probe}, and drops its class cache, which fits only the original path. */
    static ProcessBuilder onClassPath(ProcessBuilder probe, UnaryOperator<String> change) {
        List<String> words = probe.command();
        words.removeAll(ClassCaches.forProbes());
        int index = words.indexOf("-cp") + 1;
        words.set(index, change.apply(words.get(index)));
        return probe;
    }

    /** Returns a JVM command that is tuned for a quick start on few, shared cores. */
    static ProcessBuilder java(List<String> flags) {
        return with(
                plain(
                        JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-XX:+UnlockDiagnosticVMOptions",
                        "-Xmx1g",
                        "-XX:ErrorFile=" + Path.of("target/hs_err_%p.log").toAbsolutePath(),
                        "-Xlog:aot*=off,cds*=off",
                        "--enable-native-access=ALL-UNNAMED",
                        "--sun-misc-unsafe-memory-access=allow",
                        "-Dspring.backgroundpreinitializer.ignore=true"),
                flags.toArray(String[]::new));
    }

    /** Returns a command for a separate build with the Maven that runs these tests. */
    static ProcessBuilder maven(String... arguments) {
        ProcessBuilder build = plain(
                Path.of(System.getProperty("maven.home"), "bin", "mvn").toString(),
                "--batch-mode",
                "--no-transfer-progress");
        build.environment().put("JAVA_HOME", System.getProperty("java.home"));
        build.environment().merge("MAVEN_OPTS", " -XX:TieredStopAtLevel=1", String::concat);
        build.environment().keySet().removeAll(List.of("MAVEN_PROJECTBASEDIR", "MAVEN_CMD_LINE_ARGS"));
        return with(build, arguments);
    }

    /** Returns a command whose environment lacks the developer's own settings for this library, UCX and Java. */
    static ProcessBuilder plain(String... command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment()
                .keySet()
                .removeIf(name -> name.matches("COLLECTIVES_.*|UCX_.*|LD_LIBRARY_PATH|.*JAVA.*_OPTIONS"));
        return builder;
    }

    static ProcessBuilder overTcp(ProcessBuilder builder) {
        builder.environment().put("COLLECTIVES_UCX_TRANSPORTS", "tcp");
        return builder;
    }

    static ProcessBuilder with(ProcessBuilder builder, String... arguments) {
        builder.command().addAll(List.of(arguments));
        return builder;
    }
}
