package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.WaitingProbe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class WaitingTest {
    /** Hazelcast is still starting, and the JIT still compiling, when a rank begins to wait. */
    private static final Duration START_UP = Duration.ofSeconds(15);

    private static final Duration WAIT = Duration.ofSeconds(30);

    @ParameterizedTest
    @EnumSource
    @Timeout(240)
    void aWaitingRankUsesUnderFivePercentOfACore(WaitingProbe.Wait wait, @TempDir Path folder) throws Exception {
        Path release = folder.resolve("release");
        try (Run run = new Run(Commands.launch(4, WaitingProbe.class, wait.name(), release.toString()))) {
            List<ProcessHandle> ranks = run.awaitProcesses("process (\\d+) waits", 3);
            Thread.sleep(START_UP);
            List<Duration> before = processorTimes(ranks);
            Thread.sleep(WAIT);
            List<Duration> after = processorTimes(ranks);
            Files.createFile(release);

            assertThat(run.await().succeeded().out()).contains("[0] sum 10", "[1] sum 10", "[2] sum 10", "[3] sum 10");
            for (int i = 0; i < ranks.size(); i++) {
                Duration used = after.get(i).minus(before.get(i));
                System.out.println(wait + ": " + used.toMillis() + " ms of processor time");
                assertThat(used).isLessThan(WAIT.dividedBy(20));
            }
        }
    }

    private static List<Duration> processorTimes(List<ProcessHandle> processes) {
        return processes.stream()
                .map(process -> process.info().totalCpuDuration().orElseThrow())
                .toList();
    }
}
