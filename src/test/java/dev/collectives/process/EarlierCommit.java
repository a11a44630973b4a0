package dev.collectives.process;

import static dev.collectives.process.Commands.CHECKOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The library as it was at a commit, built from this checkout's history. */
record EarlierCommit(Path folder) {
    /** Builds the commit, unless an earlier test run has left its build in {@code .toolchain}. */
    static synchronized EarlierCommit build(String commit) throws Exception {
        Path folder = CHECKOUT.resolve(".toolchain/commits").resolve(commit);
        if (!Files.exists(folder.resolve("built"))) {
            assumeTrue(hasHistory(), "This checkout lacks the history that holds " + commit);
            Files.createDirectories(folder);
            Run.toEnd(Commands.plain(
                                    "bash",
                                    "-c",
                                    "set -o pipefail; git archive \"$0\" | tar -xC \"$1\"",
                                    commit,
                                    folder.toString())
                            .directory(CHECKOUT.toFile()))
                    .succeeded();
            Run.toEnd(Commands.maven(
                                    "-Dquick",
                                    "-Dmaven.test.skip",
                                    "-Dmaven.repo.local=" + System.getProperty("maven.repository"),
                                    "-Ducx.prefix=" + System.getProperty("ucx.prefix"),
                                    "--projects",
                                    "collectives-starter",
                                    "--also-make",
                                    "clean",
                                    "package")
                            .directory(folder.toFile()))
                    .succeeded();
            Files.createFile(folder.resolve("built"));
        }
        return new EarlierCommit(folder);
    }

    /** Returns the jars of those library modules that a checkout has. */
    static List<Path> jarsOf(Path checkout) throws IOException {
        List<Path> jars = new ArrayList<>();
        for (String module : ScratchRepository.MODULES) {
            if (Files.exists(checkout.resolve(module))) {
                try (Stream<Path> files = Files.list(checkout.resolve(module).resolve("target"))) {
                    jars.add(files.filter(file -> file.getFileName().toString().matches(module + "-[\\d.]+\\.jar"))
                            .findFirst()
                            .orElseThrow());
                }
            }
        }
        return jars;
    }

    /** Returns a class path of these classes, the given jars, and the tests' third-party jars. It has nothing else of this build. */
    static String classPath(Path classes, List<Path> jars) {
        Path downloads = Path.of(System.getProperty("maven.repository"));
        Stream<Path> thirdParty = Stream.of(
                        System.getProperty("java.class.path").split(":", -1))
                .map(Path::of)
                .filter(entry ->
                        entry.startsWith(downloads) && !entry.startsWith(downloads.resolve("dev/collectives")));
        return Stream.of(Stream.of(classes), jars.stream(), thirdParty)
                .flatMap(entries -> entries.map(Path::toString))
                .collect(joining(":"));
    }

    List<Path> jars() throws IOException {
        return jarsOf(folder);
    }

    /** Compiles a probe, and the probes that it uses, against this commit's jars. Returns the folder of the classes. */
    Path compile(Class<?> probe) throws IOException {
        Path classes = Files.createTempDirectory(Path.of("target").toAbsolutePath(), probe.getSimpleName());
        Path sources = CHECKOUT.resolve("src/test/java");
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        messages,
                        messages,
                        "-proc:none",
                        "-parameters",
                        "--class-path=" + classPath(classes, jars()),
                        "--source-path=" + sources,
                        "-d",
                        classes.toString(),
                        sources.resolve(probe.getName().replace('.', '/') + ".java")
                                .toString());
        assertThat(status).as(messages.toString(UTF_8)).isZero();
        return classes;
    }

    /** Makes a command of a {@link Job} run as it would have at this commit: compiled against its jars, and on them. */
    ProcessBuilder running(Class<?> probe, ProcessBuilder command) throws IOException {
        String classPath = classPath(compile(probe), jars());
        return Commands.onClassPath(command, _ -> classPath);
    }

    private static boolean hasHistory() throws Exception {
        return Run.toEnd(Commands.plain("git", "rev-parse", "--is-shallow-repository")
                        .directory(CHECKOUT.toFile()))
                .out()
                .strip()
                .equals("false");
    }
}
