package dev.collectives.process;

import static dev.collectives.process.Commands.launch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.ScriptedRank;
import dev.collectives.process.probe.TrafficProbe;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the link that the ranks report with the loopback traffic that the kernel counts. */
@Tag("slow")
@Isolated("It counts all bytes on loopback")
class SharedMemoryTest {
    @Test
    void ranksOnOneHostKeepTheirDataOffTheNetwork() throws Exception {
        String out = Run.toEnd(launch(2, TrafficProbe.class)).succeeded().out();
        assertThat(out)
                .contains("[0] sums [3.0]", "[1] sums [3.0]", "links {1=shared memory}", "links {0=shared memory}");
        assertThat(loopbackBytes(out)).hasSize(2).allMatch(bytes -> bytes < TrafficProbe.BYTES / 10);
    }

    @Test
    void tcpAloneSendsItOverTheNetwork() throws Exception {
        String out = Run.toEnd(Commands.overTcp(launch(2, TrafficProbe.class)))
                .succeeded()
                .out();
        assertThat(out).contains("[0] sums [3.0]", "[1] sums [3.0]", "links {1=ucx}", "links {0=ucx}");
        assertThat(loopbackBytes(out)).hasSize(2).allMatch(bytes -> bytes >= TrafficProbe.BYTES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mmap", "heap"})
    void bothFallBackAndSayWhyIfOneCannotShareItsMemory(String allocator) throws Exception {
        try (Job job = new Job(ScriptedRank.class, 2)) {
            List<RankProcess> ranks = List.of(job.start(), job.start("collectives.ucx.config.ALLOC_PRIO=" + allocator));

            assertThat(Job.ask(ranks, "sum")).containsOnly("3");
            assertThat(Job.ask(ranks, "health"))
                    .allMatch(health -> health.startsWith("UP") && health.contains("=ucx (UCX cannot"));
            assertThat(Job.ask(ranks, "churn shared")).containsOnly("churning");
        }
    }

    private static List<Long> loopbackBytes(String out) {
        return Pattern.compile("] loopback (\\d+)")
                .matcher(out)
                .results()
                .map(match -> Long.valueOf(match.group(1)))
                .toList();
    }
}
