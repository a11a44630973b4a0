package dev.collectives.process;

import static dev.collectives.process.Commands.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** Programs outside the checkout that depend on {@code collectives-core} or {@code collectives-mpi} alone. */
@Tag("slow")
class CoreOnlyTest {
    @TempDir
    static Path project;

    @BeforeAll
    @Timeout(600)
    static void build() throws Exception {
        FileSystemUtils.copyRecursively(CHECKOUT.resolve("src/test/outside-core"), project);
        ProcessBuilder build = Commands.maven(
                "-Dmaven.repo.local=" + ScratchRepository.withThisBuild(),
                "-Dcollectives.version=" + System.getProperty("project.version"),
                "-Dmdep.outputFile=target/class-path",
                "compile",
                "dependency:build-classpath");
        Run.toEnd(build.directory(project.toFile())).succeeded();
    }

    @Test
    void theyHaveNoSpringHazelcastJacksonOrLoggingBackEnd() throws IOException {
        assertThat(artifacts("core"))
                .containsExactlyInAnyOrder(
                        "collectives-core", "ucx-bridge", "cuda-bridge", "jucx", "slf4j-api", "jspecify");
        assertThat(artifacts("mpi"))
                .containsExactlyInAnyOrder(
                        "collectives-mpi",
                        "collectives-core",
                        "ucx-bridge",
                        "cuda-bridge",
                        "jucx",
                        "slf4j-api",
                        "jspecify");
    }

    @Test
    void ranksOfMpirunMeetAtTheCoordinatorAndOutliveAKilledOne() throws Exception {
        ProcessBuilder[] ranks = {everyCollective(), everyCollective(), everyCollective()};
        String job = "job" + ProcessHandle.current().pid();
        for (int rank = 0; rank < ranks.length; rank++) {
            ranks[rank]
                    .environment()
                    .putAll(Map.of(
                            "OMPI_COMM_WORLD_RANK",
                            String.valueOf(rank),
                            "OMPI_COMM_WORLD_SIZE",
                            "3",
                            "OMPI_COMM_WORLD_LOCAL_SIZE",
                            "3",
                            "PMIX_NAMESPACE",
                            job));
        }
        runEveryCollectiveAndKillRankOne(rank -> ranks[rank]);
    }

    @Test
    void ranksMeetThroughABootstrapAndOutliveAKilledOne(@TempDir Path folder) throws Exception {
        ProcessBuilder[] ranks = {everyCollective(), everyCollective(), everyCollective()};
        runEveryCollectiveAndKillRankOne(rank -> Commands.with(ranks[rank], String.valueOf(rank), folder.toString()));
    }

    @Test
    void launchStartsAnMpiProgramWithNoSetting() throws Exception {
        assertThat(launchMpiSum(3, "--collectives.timeout=1m", "own").lines())
                .containsExactlyInAnyOrder("[0] sum 6 [own]", "[1] sum 6 [own]", "[2] sum 6 [own]");
    }

    @Test
    void anMpiRankThatEndsWithoutFinalizeFailsAReceiveFromAny() throws Exception {
        assertThat(launchMpiSum(2, "quit")).contains("rank 1", "ended without MPI.Finalize");
    }

    private static void runEveryCollectiveAndKillRankOne(IntFunction<ProcessBuilder> command) throws Exception {
        try (Run first = new Run(command.apply(0));
                Run second = new Run(command.apply(1));
                Run third = new Run(command.apply(2))) {
            first.awaitProcesses("ready as (\\d+)", 1);
            third.awaitProcesses("ready as (\\d+)", 1);
            second.awaitProcesses("waiting as (\\d+)", 1).getFirst().destroyForcibly();

            assertThat(first.await().succeeded().out()).contains("allReduce [6]", "lost [1], left 2");
            assertThat(third.await().succeeded().out().lines().filter(line -> !line.startsWith("ready")))
                    .containsExactly(
                            "broadcast [2]",
                            "reduce [6]",
                            "allReduce [6]",
                            "reduceScatter [600]",
                            "scan [6]",
                            "exclusiveScan [3]",
                            "gather [1, 2, 3]",
                            "scatter [100]",
                            "allGather [1, 2, 3]",
                            "allToAll [100, 200, 300]",
                            "gatherV [3, 2, 1]",
                            "scatterV [2]",
                            "allGatherV [3, 2, 1]",
                            "allToAllV [3, 2, 1]",
                            "reduceScatterV [600]",
                            "lost [1], left 2");
        }
    }

    private static String launchMpiSum(int ranks, String... arguments) throws Exception {
        List<String> rank =
                Commands.with(java("mpi", "example.MpiSum"), arguments).command();
        return Run.toEnd(Commands.launch(ranks, rank.toArray(String[]::new)))
                .succeeded()
                .out();
    }

    private static ProcessBuilder everyCollective() throws IOException {
        return java("core", "example.EveryCollective");
    }

    private static ProcessBuilder java(String module, String main) throws IOException {
        return Commands.with(
                Commands.java(List.of()),
                "-cp",
                project.resolve(module, "target/classes") + ":" + classPath(module),
                main);
    }

    private static Stream<String> artifacts(String module) throws IOException {
        return Stream.of(classPath(module).split(":", -1))
                .map(jar -> Path.of(jar).getFileName().toString().replaceFirst("-\\d.*", ""));
    }

    private static String classPath(String module) throws IOException {
        return Files.readString(project.resolve(module, "target/class-path"));
    }
}
