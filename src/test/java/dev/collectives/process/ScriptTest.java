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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs {@code ./collectives} from another folder, in a copy of the sources whose path has spaces. */
@Timeout(600)
@Tag("slow")
class ScriptTest {
    private static final String BUILDING = "collectives: building";
    private static final String VERSION = System.getProperty("project.version");

    /** A command that prints a resource. Without the resource it aborts the trial run, which a build must survive. */
    private static final String EXTRA_COMMAND = """
            package dev.collectives.app;
            import org.springframework.core.io.ClassPathResource;
            @org.springframework.stereotype.Component
            class Extra {
                private final ClassPathResource answer = new ClassPathResource("answer.txt");
                Extra() {
                    if (Boolean.getBoolean("app.caches.record") && !answer.exists()) { Runtime.getRuntime().halt(1); }
                }
                @org.springframework.shell.core.command.annotation.Command
                public String extra() throws Exception {
                    return answer.getContentAsString(java.nio.charset.StandardCharsets.UTF_8);
                }
            }
            """;

    @TempDir
    Path folder;

    private Path copy;

    @BeforeEach
    void copyTheSources() throws Exception {
        copy = Files.createDirectories(folder.resolve("my projects/the copy"));
        String script =
                "tar -c --exclude=target collectives pom.xml .mvn bench LICENSE NOTICE */pom.xml */src/main integrations src/test/pom.xml | tar -xC \"$0\"";
        Run.toEnd(Commands.plain("sh", "-c", script, copy.toString()).directory(CHECKOUT.toFile()))
                .succeeded();
        Files.createDirectory(copy.resolve(".toolchain"));
        for (String tool : List.of("ucx", "maven", "openmpi")) {
            Path provided = CHECKOUT.resolve(".toolchain").resolve(tool);
            if (Files.exists(provided)) {
                Files.createSymbolicLink(copy.resolve(".toolchain").resolve(tool), provided);
            }
        }
    }

    /** Each real build takes most of a minute, so the steps share two. */
    @Test
    void buildsOnceForTwoCallersAndAgainOnlyAfterAChange() throws Exception {
        Path resource = Files.writeString(copy.resolve("app/src/main/resources/answer.txt"), "one");
        Files.writeString(copy.resolve("app/src/main/java/dev/collectives/app/Extra.java"), EXTRA_COMMAND);

        assertTwoCallersShareOneBuild();
        assertThat(Run.toEnd(script("extra")).succeeded().out()).isEqualTo("one\n");
        assertTheDemoNeedsNoBuildTool();
        assertABundleRunsOnABareHost();
        for (String module : ScratchRepository.MODULES) {
            Path source = Files.writeString(copy.resolve(module).resolve("src/main/java/Added.java"), "");
            assertThat(Run.toEnd(withFailingMaven(script("extra"))).err()).contains(BUILDING, "Maven was run");
            Files.delete(source);
        }
        Files.writeString(resource, "two");
        assertThat(Run.toEnd(withFailingMaven(script("extra"))).err()).contains(BUILDING, "Maven was run");

        Files.delete(resource);
        assertThat(Run.toEnd(script("extra")).err()).contains(BUILDING, "trial run failed", "FileNotFoundException");
        assertThat(Run.toEnd(script("doctor", "--json")).succeeded().out()).startsWith("[{");
        assertThat(copy.resolve(".toolchain/builds").toFile().list()).hasSize(1);
    }

    @Test
    void installsTheStarterAndTheModulesBelowIt() throws Exception {
        Path repository = ScratchRepository.create(folder.resolve("repository"));
        Files.writeString(copy.resolve(".mvn/maven.config"), "-Dmaven.repo.local=" + repository);
        assertThat(Run.toEnd(script("install")).succeeded().out())
                .isEqualTo("Installed dev.collectives:collectives-starter:" + VERSION + "\n");
        for (String module : ScratchRepository.MODULES) {
            for (String kind : List.of(".pom", ".jar", "-sources.jar")) {
                assertThat(installed(repository, module, kind)).isNotEmptyFile();
            }
        }
        assertJavadoc(repository, "collectives-core", "CollectiveTemplate", "allReduce");
        assertJavadoc(repository, "collectives-mpi", "mpi/MPI", "COMM_WORLD");
        assertJavadoc(repository, "collectives-spark", "spark/SparkCollectives", "mapPartitions");
        assertJavadoc(repository, "collectives-djl", "djl/DataParallel", "step");
        assertJavadoc(repository, "collectives-test", "test/PlanChecker", "check");
        assertJavadoc(repository, "collectives-starter", "autoconfigure/CollectivesProperties", "getTimeout");
    }

    /** The linters and the tests are two runs of Maven. Only that of the linters has {@code -Dapart}. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -Dapart | 1 | the linters failed, and the tests passed
            -Dquick | 1 | the linters passed, but the tests failed
            neither | 0 | the linters and the tests passed
            """)
    void testFailsIfEitherTheLintersOrTheTestsDo(String failing, int status, String summary) throws Exception {
        Result result =
                Run.toEnd(withMaven(script("test"), "case \"$*\" in *" + failing + "*) echo the cause; exit 1; esac"));

        assertThat(result.status()).isEqualTo(status);
        assertThat(result.err()).contains(summary);
        assertThat(result.out().contains("the cause")).isEqualTo(status != 0);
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
        assertThat(Run.toEnd(script("test", "--help")).succeeded().out()).contains("--all", "--soak");
        Result mistake = Run.toEnd(script("test", "--al"));
        assertThat(mistake.status()).isEqualTo(2);
        assertThat(mistake.err()).contains("'--al'").hasLineCount(1);
    }

    private void assertTwoCallersShareOneBuild() throws Exception {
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
    }

    private void assertTheDemoNeedsNoBuildTool() throws Exception {
        Files.writeString(folder.resolve("données 1.csv"), "0\n10\n2\n");
        ProcessBuilder demo = script("demo", "--ranks", "2", "--clusters", "2", "--input", "données 1.csv");
        Result result = Run.toEnd(withFailingMaven(demo)).succeeded();
        assertThat(result.out()).isEqualTo("iterations 2\ninertia 2.0000000\nsizes 2, 1\n");
        assertThat(result.err()).doesNotContain(BUILDING, "WARN");
    }

    private void assertABundleRunsOnABareHost() throws Exception {
        assertThat(Run.toEnd(withFailingMaven(script("bundle", "my bundle")))
                        .succeeded()
                        .out())
                .contains("my bundle");
        assertThat(Run.toEnd(script("bundle", "my bundle")).err()).contains("my bundle exists");
        Path moved = Files.move(folder.resolve("my bundle"), folder.resolve("moved"));

        // The benchmark warms up until the optimising compiler is idle, so it is turned off.
        Result result = Run.toEnd(Commands.plain(
                        "unshare",
                        "--net",
                        "--map-root-user",
                        "env",
                        "-i",
                        "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1",
                        moved.resolve("run").toString(),
                        "--rounds=1",
                        "--bytes=16384"))
                .succeeded();

        assertThat(result.out()).containsPattern("\nallreduce +16384 .* openmpi-\\w+\ngeomean ");
    }

    private static void assertJavadoc(Path repository, String module, String page, String word) throws IOException {
        try (FileSystem javadoc = FileSystems.newFileSystem(installed(repository, module, "-javadoc.jar"))) {
            assertThat(javadoc.getPath("dev/collectives/" + page + ".html"))
                    .content()
                    .contains(word);
            assertThat(javadoc.getPath("dev/collectives/internal")).doesNotExist();
        }
    }

    private static Path installed(Path repository, String module, String kind) {
        return repository.resolve("dev/collectives", module, VERSION, module + "-" + VERSION + kind);
    }

    private ProcessBuilder script(String... arguments) {
        ProcessBuilder script =
                Commands.plain(copy.resolve("collectives").toString()).directory(folder.toFile());
        script.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return Commands.with(script, arguments);
    }

    private ProcessBuilder withFailingMaven(ProcessBuilder script) throws IOException {
        return withMaven(script, "[ \"$2\" = --version ]");
    }

    /** Puts a stand-in for Maven on the PATH, which prints a version and then runs the given shell command. */
    private ProcessBuilder withMaven(ProcessBuilder script, String command) throws IOException {
        Path mvn = Files.createDirectories(folder.resolve("bin")).resolve("mvn");
        Files.writeString(mvn, "#!/bin/sh\necho Apache Maven 3.9.0: Maven was run\n" + command + "\n");
        Files.setPosixFilePermissions(mvn, PosixFilePermissions.fromString("rwx------"));
        script.environment().merge("PATH", mvn.getParent().toString(), (path, bin) -> bin + ":" + path);
        return script;
    }
}
