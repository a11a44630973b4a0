package dev.collectives.process;

import static dev.collectives.process.Commands.collectives;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** The benchmark checks its own results, so it succeeds only if they are right. No test here asserts on speed. */
@Timeout(600) // Each run warms up until the JIT is quiet, which takes minutes on a busy machine.
@Tag("slow")
@Isolated("Its ranks spin on every core")
class BenchTest {

    @Test
    void printsALineForEachCollectiveAndDrawsThem(@TempDir Path folder) throws Exception {
        Path chart = folder.resolve("chart.svg");
        Run.Result result = Run.toEnd(withShortWarmUp(
                        "bench",
                        "--op",
                        "all",
                        "--bytes",
                        "8200",
                        "--type",
                        "float",
                        "--format",
                        "plain",
                        "--plot",
                        chart.toString()))
                .succeeded();

        assertThat(result.out().lines().map(line -> line.replaceFirst(" \\d+\\.\\d{3}$", "")))
                .hasSize(16)
                .startsWith("barrier 0", "broadcast 8200")
                .contains("reducescatterv 8200");
        assertThat(result.err()).contains("16 of 16");
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(chart.toFile())
                        .getElementsByTagName("circle")
                        .getLength())
                .isEqualTo(16);
    }

    @Test
    @Tag("soak") // Its warm-up is long, and it times Hazelcast rather than the library.
    void timesAnAllReduceOnPlainHazelcast() throws Exception {
        ProcessBuilder bench =
                withShortWarmUp("bench", "--form=hazelcast", "--bytes=8200", "--format=csv", "--no-vectors");

        assertThat(Run.toEnd(bench).succeeded().out()).containsPattern("\nallreduce,8200,\\d");
    }

    @Test
    void ranksEndWhenTheirLauncherIsKilled() throws Exception {
        String endless = "8,".repeat(1000) + "8";
        try (Run run = new Run(collectives("bench", "--bytes", endless))) {
            while (run.handle().children().count() < 2) {
                assertThat(run.handle().isAlive()).isTrue();
                Thread.sleep(50);
            }
            List<ProcessHandle> ranks = run.handle().children().toList();
            run.handle().destroyForcibly();
            try {
                // A process that has ended has no command, even while nobody has reaped it.
                for (int tenths = 0; tenths < 300 && ranks.stream().anyMatch(BenchTest::isRunning); tenths++) {
                    Thread.sleep(100);
                }
                assertThat(ranks).noneMatch(BenchTest::isRunning);
            } finally {
                ranks.forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    /** Turns the optimising compiler off, because the benchmark warms up until the JIT is idle. */
    private static ProcessBuilder withShortWarmUp(String... arguments) {
        ProcessBuilder command = collectives(arguments);
        command.environment().put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
        return command;
    }

    private static boolean isRunning(ProcessHandle process) {
        return process.info().command().isPresent();
    }
}
