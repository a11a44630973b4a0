package dev.collectives.process;

import static dev.collectives.process.Commands.collectives;
import static dev.collectives.process.Commands.launch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.Run.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaunchTest {
    /** Starts a child, and an orphan that has left the session and ignores signals. */
    private static final String PROCESS_TREE = """
            sleep 600 & echo "pid $!."
            (trap '' INT TERM; setsid sleep 600 & echo "pid $!.")
            echo "pid $$."
            """;

    private static final String PID = "pid (\\d+)\\.";

    @TempDir
    Path folder;

    @Test
    void prefixesEachRanksOutputAndKeepsTheStreamsApart() throws Exception {
        String script = "echo \"$COLLECTIVES_CLUSTER_RANK of $COLLECTIVES_CLUSTER_SIZE: $1\"; printf unfinished >&2";
        Result result =
                Run.toEnd(launch(2, "sh", "-c", script, "sh", "a  b --help")).succeeded();
        assertThat(result.out().lines())
                .containsExactlyInAnyOrder("[0] 0 of 2: a  b --help", "[1] 1 of 2: a  b --help");
        assertThat(result.err().lines()).containsExactlyInAnyOrder("[0] unfinished", "[1] unfinished");
    }

    /** Only the name of the system is another here, which turns off what is particular to Linux. */
    @Test
    void onAnotherSystemItStillEndsWhatTheRanksHaveStarted() throws Exception {
        ProcessBuilder builder = launch(2, "sh", "-c", "sleep 600 & echo \"pid $!.\"; wait");
        builder.command().add(1, "-Dos.name=Mac OS X");
        try (Run run = new Run(builder)) {
            List<ProcessHandle> children = run.awaitProcesses(PID, 2);
            run.handle().destroy();
            assertThat(run.await().status()).isEqualTo(143);
            assertThat(children).noneMatch(child -> child.info().command().isPresent());
        }
    }

    @Test
    void givesEachRankItsOwnPortOfTheSameList() throws Exception {
        String script = "echo $COLLECTIVES_CLUSTER_NAME $COLLECTIVES_CLUSTER_MEMBERS $COLLECTIVES_CLUSTER_PORT"
                + " $COLLECTIVES_LAUNCH_COORDINATOR";
        List<String[]> ranks = Run.toEnd(launch(3, "sh", "-c", script))
                .succeeded()
                .out()
                .lines()
                .sorted()
                .map(line -> line.split(" ", -1))
                .toList();
        List<String> members =
                ranks.stream().map(words -> "127.0.0.1:" + words[3]).toList();
        assertThat(members).hasSize(3).doesNotHaveDuplicates();
        assertThat(ranks).extracting(words -> words[2]).containsOnly(String.join(",", members));
        assertThat(ranks).extracting(words -> words[1]).containsOnly(ranks.getFirst()[1]);
        String coordinator = ranks.getFirst()[4];
        assertThat(coordinator).matches("127\\.0\\.0\\.1:\\d+").isNotIn(members);
        assertThat(ranks).extracting(words -> words[4]).containsOnly(coordinator);
        assertThat(Run.toEnd(launch(1, "sh", "-c", script)).succeeded().out()).doesNotContain(ranks.getFirst()[1]);
    }

    @Test
    void givesItsInputToRankZeroAndLosesNoOutput() throws Exception {
        Result result =
                Run.toEnd(launch(2, "sh", "-c", "cat; seq 50000"), "hello\n").succeeded();
        assertThat(result.out())
                .containsOnlyOnce("hello")
                .contains("[0] hello\n")
                .hasLineCount(100_001);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT) // It mostly waits for the grace period before SIGKILL.
    void passesOnTheFirstFailureAndEndsTheOthers() throws Exception {
        String script =
                PROCESS_TREE + "[ $COLLECTIVES_CLUSTER_RANK = 1 ] || wait; until [ -e go ]; do sleep 0.1; done; exit 7";
        try (Run run = new Run(launch(3, "sh", "-c", script).directory(folder.toFile()))) {
            List<ProcessHandle> processes = run.awaitProcesses(PID, 9);
            Files.createFile(folder.resolve("go"));
            Result result = run.await();
            assertThat(result.status()).isEqualTo(7);
            assertThat(result.err()).contains("rank 1 failed with status 7");
            assertThat(processes).noneMatch(ProcessHandle::isAlive);
        }
    }

    /** A terminal sends Ctrl-C to the whole process group. A minus before the id makes {@code kill} do the same. */
    @ParameterizedTest
    @CsvSource({"INT, -, 130", "TERM, '', 143"})
    @Execution(ExecutionMode.CONCURRENT) // It mostly waits for the grace period before SIGKILL.
    void leavesNoProcessAfterASignal(String signal, String group, int status) throws Exception {
        ProcessBuilder launch = launch(2, "sh", "-c", PROCESS_TREE + "wait");
        launch.command().addAll(0, List.of("setsid", "env", "--default-signal=INT"));
        try (Run run = new Run(launch)) {
            List<ProcessHandle> processes = run.awaitProcesses(PID, 6);
            Run.toEnd(Commands.plain(
                            "bash",
                            "-c",
                            "kill -" + signal + " -- " + group + run.handle().pid()))
                    .succeeded();
            assertThat(run.await().status()).isEqualTo(status);
            assertThat(processes).noneMatch(ProcessHandle::isAlive);
        }
    }

    @Test
    void startsItsRanksWithoutStartingSpring() throws Exception {
        Path classes = folder.resolve("classes.log");
        // A class cache would load Spring's classes, needed or not.
        ProcessBuilder launch = Commands.java(List.of("-Xlog:class+load:file=" + classes));
        Run.toEnd(Commands.with(launch, "-jar", Commands.APP, "launch", "--ranks", "1", "--", "true"))
                .succeeded();
        assertThat(Files.readString(classes)).contains("RankProcesses").doesNotContain("SpringApplication", "logback");
    }

    @Test
    void namesAProgramThatDoesNotExist() throws Exception {
        Result result = Run.toEnd(launch(2, "no-such-program"));
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("no-such-program").hasLineCount(1);
    }

    @Test
    void ignoresTheSettingsOfTheApplicationInItsFolder() throws Exception {
        Files.writeString(folder.resolve("application.properties"), "spring.config.import=file:absent.properties");
        assertThat(Run.toEnd(collectives("launch", "--ranks=1", "true").directory(folder.toFile())))
                .isEqualTo(new Result(0, "", ""));
    }
}
