package dev.collectives.process;

import static dev.collectives.process.Commands.CHECKOUT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.springframework.util.FileSystemUtils;

/** Builds and runs a user's Maven project outside the checkout, against the jars of this build. */
final class OutsideProject {
    private OutsideProject() {}

    /** Copies a folder of {@code src/test}, and fills this build's version and the given placeholders into its pom. */
    static void copy(String template, Path project, Map<String, String> placeholders) throws IOException {
        FileSystemUtils.copyRecursively(CHECKOUT.resolve("src/test").resolve(template), project);
        Path pom = project.resolve("pom.xml");
        String text = Files.readString(pom).replace("@project.version@", System.getProperty("project.version"));
        for (Map.Entry<String, String> placeholder : placeholders.entrySet()) {
            text = text.replace(placeholder.getKey(), placeholder.getValue());
        }
        Files.writeString(pom, text);
    }

    static void build(Path project) throws Exception {
        ProcessBuilder build = Commands.maven(
                "-Dmaven.repo.local=" + ScratchRepository.withThisBuild(), "-Dmaven.test.skip", "package");
        Run.toEnd(build.directory(project.toFile())).succeeded();
    }

    /** Launches an executable jar on this many ranks, and returns their output once all have succeeded. */
    static String launch(int ranks, Path jar) throws Exception {
        ProcessBuilder rank = Commands.with(Commands.java(List.of()), "-jar", jar.toString());
        return Run.toEnd(Commands.launch(ranks, rank.command().toArray(String[]::new)))
                .succeeded()
                .out();
    }
}
