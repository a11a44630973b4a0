package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.WaitingProbe;
import dev.collectives.process.probe.WaitingProbe.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class WaitingTest {
    /** The time before the measurement, in which Hazelcast finishes starting and the JIT finishes compiling. */
    private static final Duration START_UP = Duration.ofSeconds(15);

    private static final Duration WAIT = Duration.ofSeconds(30);

    private final Map<Wait, Run> worlds = new EnumMap<>(Wait.class);

    @AfterEach
    void endAll() throws IOException {
        for (Run world : worlds.values()) {
            world.close();
        }
    }

    /** Each way to wait has its own world, and all are measured at once. */
    @Test
    @Timeout(600)
    void aWaitingRankUsesUnderFivePercentOfACore(@TempDir Path folder) throws Exception {
        Path release = folder.resolve("release");
        Map<String, ProcessHandle> ranks = new TreeMap<>();
        for (Wait wait : Soak.sample(List.of(Wait.values()), 2)) {
            Run world = new Run(Commands.launch(4, WaitingProbe.class, wait.name(), release.toString()));
            worlds.put(wait, world);
            world.awaitProcesses("process (\\d+) waits", 3).forEach(rank -> ranks.put(wait + " " + rank.pid(), rank));
        }

        Thread.sleep(START_UP);
        Map<String, Duration> used = new TreeMap<>();
        ranks.forEach((name, rank) -> used.put(name, processorTime(rank)));
        Thread.sleep(WAIT);
        used.replaceAll((name, before) -> processorTime(ranks.get(name)).minus(before));
        Files.createFile(release);

        System.out.println("Processor time: " + used);
        for (Run world : worlds.values()) {
            assertThat(world.await().succeeded().out())
                    .contains("[0] sum 10", "[1] sum 10", "[2] sum 10", "[3] sum 10");
        }
        assertThat(used).allSatisfy((name, time) -> assertThat(time).as(name).isLessThan(WAIT.dividedBy(20)));
    }

    private static Duration processorTime(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow();
    }
}
