package dev.collectives.process;

import static dev.collectives.process.Commands.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.Run.Result;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code ./collectives} from another folder, in a copy of the sources whose path has spaces. */
@Timeout(600)
@Tag("slow")
class ScriptTest {
    private static final String BUILDING = "collectives: building";

    @TempDir
    Path folder;

    private Path copy;

    @BeforeEach
    void copyTheSources() throws Exception {
        copy = Files.createDirectories(folder.resolve("my projects/the copy"));
        String script =
                "tar -c --exclude=target collectives pom.xml .mvn */pom.xml */src/main src/test/pom.xml | tar -xC \"$0\"";
        Run.toEnd(Commands.plain("sh", "-c", script, copy.toString()).directory(CHECKOUT.toFile()))
                .succeeded();
        Files.createDirectory(copy.resolve(".toolchain"));
        for (String tool : List.of("ucx", "maven")) {
            Path provided = CHECKOUT.resolve(".toolchain").resolve(tool);
            if (Files.exists(provided)) {
                Files.createSymbolicLink(copy.resolve(".toolchain").resolve(tool), provided);
            }
        }
    }

    @Test
    void buildsOnceForTwoCallersAndThenNeedsNoBuildTool() throws Exception {
        try (Run first = new Run(script("help"));
                Run second = new Run(script("help"))) {
            List<Result> results =
                    List.of(first.await().succeeded(), second.await().succeeded());
            assertThat(results).allMatch(result -> result.out().startsWith("Usage: ./collectives"));
            assertThat(results)
                    .filteredOn(result -> result.err().contains(BUILDING))
                    .hasSize(1);
            assertThat(results).noneMatch(result -> result.err().contains("trial run failed"));
        }

        Files.writeString(folder.resolve("données 1.csv"), "0\n10\n2\n");
        ProcessBuilder demo = script("demo", "--ranks", "2", "--clusters", "2", "--input", "données 1.csv");
        Result result = Run.toEnd(withFailingMaven(demo)).succeeded();
        assertThat(result.out()).isEqualTo("iterations 2\ninertia 2.0000000\nsizes 2, 1\n");
        assertThat(result.err()).doesNotContain(BUILDING, "WARN");
    }

    @Test
    void buildsAgainWhenASourceIsChangedOrDeleted() throws Exception {
        Path source = copy.resolve("app/src/main/java/dev/collectives/app/Extra.java");
        // This class also aborts the trial run, to show that a build succeeds without one.
        String extra = """
                package dev.collectives.app;
                @org.springframework.stereotype.Component
                class Extra {
                    Extra() { if (Boolean.getBoolean("app.caches.record")) { Runtime.getRuntime().halt(1); } }
                    @org.springframework.shell.core.command.annotation.Command
                    public String extra() throws Exception {
                        return new org.springframework.core.io.ClassPathResource("answer.txt")
                                .getContentAsString(java.nio.charset.StandardCharsets.UTF_8);
                    }
                }
                """;
        Path resource = copy.resolve("app/src/main/resources/answer.txt");
        Files.writeString(source, extra);
        Files.writeString(resource, "one");
        assertThat(Run.toEnd(script("extra")).succeeded().out()).isEqualTo("one\n");
        assertThat(Run.toEnd(script("doctor", "--json")).succeeded().out()).startsWith("[{");
        Files.writeString(resource, "two");
        assertThat(Run.toEnd(withFailingMaven(script("extra"))).err()).contains(BUILDING, "Maven was run");
        Files.delete(resource);
        assertThat(Run.toEnd(script("extra")).err()).contains(BUILDING, "FileNotFoundException");
        assertThat(copy.resolve(".toolchain/builds").toFile().list()).hasSize(1);
    }

    @Test
    void installsTheStarter() throws Exception {
        Path repository = ScratchRepository.create(folder.resolve("repository"));
        Files.writeString(copy.resolve(".mvn/maven.config"), "-Dmaven.repo.local=" + repository);
        String version = System.getProperty("project.version");
        assertThat(Run.toEnd(script("install")).succeeded().out())
                .isEqualTo("Installed dev.collectives:collectives-starter:" + version + "\n");
        for (String module : List.of("collectives-starter", "ucx-bridge")) {
            for (String kind : List.of(".jar", "-sources.jar")) {
                assertThat(repository.resolve("dev/collectives", module, version, module + "-" + version + kind))
                        .isNotEmptyFile();
            }
        }
        try (FileSystem javadoc = FileSystems.newFileSystem(repository.resolve(
                "dev/collectives/collectives-starter", version, "collectives-starter-" + version + "-javadoc.jar"))) {
            assertThat(javadoc.getPath("dev/collectives/CollectiveTemplate.html"))
                    .content()
                    .contains("allReduce");
            assertThat(javadoc.getPath("dev/collectives/internal")).doesNotExist();
        }
    }

    @Test
    void aFailedBuildLeavesStandardOutputEmpty() throws Exception {
        Result result = Run.toEnd(withFailingMaven(script("demo")));
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains("Maven was run", "the build failed");
    }

    @Test
    void checksTheOptionsOfItsOwnCommands() throws Exception {
        assertThat(Run.toEnd(script("test", "--help")).succeeded().out()).contains("--all");
        Result mistake = Run.toEnd(script("test", "--al"));
        assertThat(mistake.status()).isEqualTo(2);
        assertThat(mistake.err()).contains("'--al'").hasLineCount(1);
    }

    private ProcessBuilder script(String... arguments) {
        ProcessBuilder script =
                Commands.plain(copy.resolve("collectives").toString()).directory(folder.toFile());
        script.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return Commands.with(script, arguments);
    }

    private ProcessBuilder withFailingMaven(ProcessBuilder script) throws IOException {
        Path mvn = Files.createDirectory(folder.resolve("bin")).resolve("mvn");
        Files.writeString(mvn, "#!/bin/sh\necho Apache Maven 3.9.0: Maven was run\n[ \"$2\" = --version ]\n");
        Files.setPosixFilePermissions(mvn, PosixFilePermissions.fromString("rwx------"));
        script.environment().merge("PATH", mvn.getParent().toString(), (path, bin) -> bin + ":" + path);
        return script;
    }
}
