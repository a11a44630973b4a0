package dev.collectives.process;

import static dev.collectives.process.Commands.CHECKOUT;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The starter as it was at a commit, built from this checkout's history. */
record EarlierCommit(Path folder) {
    static EarlierCommit build(String commit) throws Exception {
        Path folder = Path.of("target/commits", commit).toAbsolutePath();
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
                                    "package")
                            .directory(folder.toFile()))
                    .succeeded();
            Files.createFile(folder.resolve("built"));
        }
        return new EarlierCommit(folder);
    }

    Path jar(String module) throws IOException {
        return jarOf(folder, module);
    }

    /** Makes a command of a {@link Job} run on this commit's jars, in place of the present ones. */
    ProcessBuilder running(ProcessBuilder command) throws IOException {
        String jars = jar("collectives-starter") + ":" + jar("ucx-bridge") + ":";
        return Commands.onClassPath(
                command,
                now -> Stream.of(now.split(":", -1))
                        .filter(entry -> !entry.matches(".*/(collectives-starter|ucx-bridge)/.*"))
                        .collect(Collectors.joining(":", jars, "")));
    }

    static Path jarOf(Path checkout, String module) throws IOException {
        try (Stream<Path> files = Files.list(checkout.resolve(module).resolve("target"))) {
            return files.filter(file -> file.getFileName().toString().matches(module + "-[\\d.]+\\.jar"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private static boolean hasHistory() throws Exception {
        return Run.toEnd(Commands.plain("git", "rev-parse", "--is-shallow-repository")
                        .directory(CHECKOUT.toFile()))
                .out()
                .strip()
                .equals("false");
    }
}
