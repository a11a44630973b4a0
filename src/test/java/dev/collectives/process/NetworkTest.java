package dev.collectives.process;

import static dev.collectives.process.Job.ask;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.ScriptedRank;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Checks the traffic between hosts with the byte counters of their interfaces. */
@Tag("slow")
@Timeout(300)
class NetworkTest {
    private static final long BYTES = 64 << 20;

    @Test
    void aLargeTransferUsesBothCables() throws Exception {
        try (TwoHosts hosts = new TwoHosts();
                Job job = new Job(ScriptedRank.class, 2, "collectives.ucx.net-devices=cable,second")) {
            hosts.addCable("second", 1);
            List<RankProcess> ranks = List.of(hosts.start(job, 0), hosts.start(job, 1));

            assertThat(ask(ranks, "reduce " + BYTES)).containsOnly("3.0");

            long first = hosts.bytesSent("cable");
            long second = hosts.bytesSent("second");
            System.out.println("The cables carried " + first + " and " + second + " bytes");
            assertThat(first + second).isGreaterThan(2 * BYTES);
            assertThat(Math.min(first, second)).isGreaterThan((first + second) * 3 / 10);
            assertThat(ask(ranks, "lanes"))
                    .allSatisfy(lanes -> assertThat(lanes)
                            .contains(
                                    "transport=tcp, device=cable", "transport=tcp, device=second", "staged=" + BYTES));
        }
    }

    @Test
    void aHierarchicalAllReducePutsLessOnTheWireThanRecursiveDoubling() throws Exception {
        long hierarchical = bytesOnTheWire("hierarchical");
        long doubling = bytesOnTheWire("recursive-doubling");

        System.out.println("Hierarchical sent " + hierarchical + " bytes, and recursive doubling " + doubling);
        assertThat(hierarchical).isBetween(2 * BYTES / 8, doubling * 2 / 3);
    }

    private static long bytesOnTheWire(String algorithm) throws Exception {
        try (TwoHosts hosts = new TwoHosts();
                Job job = new Job(
                        ScriptedRank.class, 6, TwoHosts.COORDINATOR, "collectives.algorithm.all-reduce=" + algorithm)) {
            List<RankProcess> ranks = new ArrayList<>();
            while (ranks.size() < 6) {
                ranks.add(hosts.start(job, ranks.size() / 3, "collectives.cluster.rank=" + ranks.size()));
            }
            assertThat(ask(ranks, "sum")).containsOnly("21");
            long before = hosts.bytesSent("cable");

            assertThat(ask(ranks, "reduce " + BYTES / 8)).containsOnly("21.0");
            assertThat(ranks.getFirst().ask("health")).contains("1=shared memory");
            return hosts.bytesSent("cable") - before;
        }
    }
}
