package dev.collectives.process;

import static dev.collectives.process.Job.ask;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.ScriptedRank;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("slow")
@Timeout(420)
class PartitionTest {
    static List<String> layouts() {
        return Soak.sample(List.of("1 0 0", "0 1"), 1);
    }

    /** Host 0 has the ranks that must survive: a majority, or the half with the lowest rank. */
    @ParameterizedTest
    @MethodSource("layouts")
    void onlyOneSideGoesOnThoughReplacementsStartOnBoth(String hostOfEachRank) throws Exception {
        String[] layout = hostOfEachRank.split(" ", -1);
        int size = layout.length;
        try (TwoHosts hosts = new TwoHosts();
                Job job = new Job(
                        ScriptedRank.class, size, Job.Link.TCP.property, "collectives.cluster.failure-timeout=4s")) {
            List<RankProcess> ranks = new ArrayList<>();
            for (String host : layout) {
                ranks.add(hosts.start(job, Integer.parseInt(host), "collectives.cluster.rank=" + ranks.size()));
            }
            assertThat(ask(ranks, "add 1")).containsOnly(String.valueOf(size));

            hosts.partition();
            assertThat(ask(ranks, "add 1")).allMatch(failure -> failure.startsWith("PeerFailedException"));
            RankProcess cutOff = ranks.remove(List.of(layout).indexOf("1"));
            RankProcess replacement = hosts.start(job, 0);
            RankProcess minoritySpare = hosts.start(job, 1);
            minoritySpare.awaitLog("waits as a spare");
            assertThat(cutOff.ask("recover")).startsWith("PeerFailedException").contains("no majority");
            assertThat(ask(ranks, "recover")).allMatch(place -> place.endsWith("of " + size + " in epoch 2"));
            ranks.add(replacement);

            // Enough new processes for a whole world now start on the cut-off side. None has seen the old world.
            cutOff.kill();
            minoritySpare.kill();
            List<RankProcess> fresh = new ArrayList<>();
            while (fresh.size() < size) {
                fresh.add(hosts.start(job, 1, "collectives.cluster.join-timeout=20s"));
            }
            assertThat(ask(fresh, "place"))
                    .allMatch(failure -> failure.contains("may still run beyond a network partition"));

            fresh.clear();
            while (fresh.size() < size) {
                fresh.add(hosts.start(job, 1));
            }
            for (RankProcess process : fresh) {
                process.awaitLog("Started ScriptedRank");
            }
            Thread.sleep(5000);
            hosts.reconnect();
            for (RankProcess process : fresh) {
                process.awaitLog("waits as a spare");
            }
            assertThat(ask(ranks, "add 2")).containsOnly(String.valueOf(2 * size));
        }
    }

    @Test
    void aSideThatWasCutOffGainsNoMajorityFromALaterDeath() throws Exception {
        try (TwoHosts hosts = new TwoHosts();
                Job job = new Job(
                        ScriptedRank.class, 2, Job.Link.TCP.property, "collectives.cluster.failure-timeout=4s")) {
            RankProcess first = hosts.start(job, 0, "collectives.cluster.rank=0");
            RankProcess second = hosts.start(job, 1);
            assertThat(ask(List.of(first, second), "sum")).containsOnly("3");
            hosts.partition();
            assertThat(first.ask("shrink")).startsWith("rank 0 of 1");
            second.awaitLog("event RankLost");
            Thread.sleep(2000);

            hosts.reconnect();
            first.kill();

            assertThat(second.ask("shrink")).contains("no majority");
        }
    }

    @Test
    void anInterfaceThatLeadsNowhereIsNotUsed() throws Exception {
        try (TwoHosts hosts = new TwoHosts();
                Job job = new Job(ScriptedRank.class, 2, Job.Link.TCP.property)) {
            List<RankProcess> ranks = new ArrayList<>();
            for (int host = 0; host < 2; host++) {
                hosts.on(
                        host,
                        "ip link add a-decoy type veth peer name void && ip address add 10.66.0.%d/24 dev a-decoy && ip link set a-decoy up && ip link set void up"
                                .formatted(host + 1));
                ranks.add(hosts.start(job, host));
            }

            assertThat(ask(ranks, "churn heap")).containsOnly("churning");
            for (int host = 0; host < 2; host++) {
                assertThat(hosts.on(host, "ss --tcp --all --numeric"))
                        .contains(TwoHosts.address(1 - host))
                        .doesNotContain("10.66.0.");
            }
            assertThat(ranks.getFirst().log()).contains("listens on 10.77.0.1 with no collectives.cluster.secret");
        }
    }
}
