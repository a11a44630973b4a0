package dev.collectives.process;

import static dev.collectives.process.Job.ask;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import dev.collectives.process.probe.ScriptedRank;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Kills and stops ranks, and checks how the survivors report it and recover. */
@Tag("slow")
@Timeout(300)
class LostRankTest {
    /** Each link and each kind of memory always runs. Which goes with which is sampled. */
    static Stream<Arguments> linksAndMemories() {
        return Soak.sample(List.of(List.of("heap", "shared"), List.of("shared", "heap")), 1).stream()
                .flatMap(memories -> Stream.of(
                        Arguments.of(Job.Link.SHARED_MEMORY, memories.getFirst()),
                        Arguments.of(Job.Link.TCP, memories.getLast())));
    }

    @ParameterizedTest
    @MethodSource("linksAndMemories")
    void survivorsNameARankThatIsKilledInsideACallAndTakeInItsReplacement(Job.Link link, String memory)
            throws Exception {
        try (Job job = new Job(ScriptedRank.class, 4, link.property)) {
            List<RankProcess> ranks = job.form(4);
            assertThat(ask(ranks, "churn " + memory)).containsOnly("churning");

            Instant killed = Instant.now();
            ranks.remove(2).kill();
            assertThat(Job.answers(ranks))
                    .allMatch(
                            failure -> failure.startsWith("PeerFailedException [2]") && failure.contains("rank 2 on"));
            System.out.println(
                    "Named after " + Duration.between(killed, Instant.now()).toMillis() + " ms");
            assertThat(Duration.between(killed, Instant.now())).isLessThan(Duration.ofSeconds(2));
            assertThat(ask(ranks, "health")).allMatch(health -> health.startsWith("DOWN"));

            RankProcess replacement = job.start();
            assertThat(ask(ranks, "recover"))
                    .containsExactly("rank 0 of 4 in epoch 2", "rank 1 of 4 in epoch 2", "rank 3 of 4 in epoch 2");
            ranks.add(2, replacement);
            assertThat(ask(ranks, "sum")).containsOnly("10");
            assertThat(ask(ranks, "health")).allMatch(health -> health.startsWith("UP"));
            ranks.getFirst().awaitLog("event RankLost[epoch=1, member=ClusterMember[rank=2");
            ranks.getFirst().awaitLog("event NewEpoch[epoch=2");
            replacement.awaitLog("event Joined[epoch=2, rank=2");
            for (RankProcess rank : ranks) {
                assertThat(rank.finish()).isZero();
            }
        }
    }

    /** With a port range, a replacement can get the same address as the process that it replaces. */
    @Test
    void oneRankIsRestartedTwiceAndThenTheFirst() throws Exception {
        int port = Job.freePorts();
        try (Job job = new Job(
                ScriptedRank.class,
                3,
                Job.Link.TCP.property,
                "collectives.ucx.port-range=" + port + "-" + (port + 19))) {
            List<RankProcess> ranks = job.form(3);
            int epoch = 1;
            for (int lost : new int[] {1, 1, 0}) {
                ranks.remove(lost).kill();
                assertThat(ask(ranks, "add 1000"))
                        .allMatch(failure -> failure.startsWith("PeerFailedException [" + lost + "]"));
                RankProcess replacement = job.startRank(lost);
                String place = "of 3 in epoch " + ++epoch;
                assertThat(ask(ranks, "recover")).allMatch(answer -> answer.endsWith(place));
                ranks.add(lost, replacement);
                assertThat(ask(ranks, "add " + epoch)).containsOnly(String.valueOf(3 * epoch));
            }
        }
    }

    /** Hazelcast does not tell clients of each other's death. */
    @Test
    void twoJobsOfClientsShareAHazelcastAndOnlyOneLosesARank() throws Exception {
        int port = Job.freePorts();
        HazelcastInstance hazelcast = Hazelcast.newHazelcastInstance(loopbackMember(port));
        String client = "hazelcast-at=127.0.0.1:" + port;
        try (Job red = new Job(ScriptedRank.class, 2, client, "collectives.cluster.name=red");
                Job blue = new Job(ScriptedRank.class, 2, client, "collectives.cluster.name=blue")) {
            RankProcess survivor = red.startRank(1);
            List<RankProcess> blues = blue.form(2);
            RankProcess first = red.startRank(0);
            assertThat(ask(List.of(first, survivor), "add 1")).containsOnly("2");
            RankProcess blueSpare = blue.start();
            blueSpare.awaitLog("waits as a spare");

            first.kill();
            survivor.awaitLog("event RankLost");
            RankProcess replacement = red.start();

            assertThat(survivor.ask("recover")).isEqualTo("rank 1 of 2 in epoch 2");
            assertThat(ask(List.of(replacement, survivor), "add 2")).containsOnly("4");
            assertThat(ask(blues, "add 100")).containsOnly("200");
            assertThat(blueSpare.log()).doesNotContain("event Joined");
        } finally {
            hazelcast.getLifecycleService().terminate();
        }
    }

    static List<Job.Link> links() {
        return Soak.sample(List.of(Job.Link.values()), 1);
    }

    @ParameterizedTest
    @MethodSource("links")
    void aStoppedRankIsEvictedAndLearnsThatItIsOut(Job.Link link) throws Exception {
        try (Job job = new Job(ScriptedRank.class, 3, link.property, "collectives.cluster.failure-timeout=4s")) {
            List<RankProcess> ranks = job.form(3);
            assertThat(ask(ranks, "churn shared")).containsOnly("churning");

            RankProcess stopped = ranks.removeFirst();
            Instant since = Instant.now();
            stopped.signal("STOP");
            assertThat(Job.answers(ranks))
                    .allMatch(failure ->
                            failure.startsWith("PeerFailedException [0]") && failure.contains("silent for 4"));
            assertThat(Duration.between(since, Instant.now())).isBetween(Duration.ofSeconds(3), Duration.ofSeconds(6));
            assertThat(ask(ranks, "shrink")).containsExactly("rank 0 of 2 in epoch 1", "rank 1 of 2 in epoch 1");

            stopped.signal("CONT");
            for (int value = 0; value < 100; value++) {
                assertThat(ask(ranks, "add " + value)).containsOnly(String.valueOf(2 * value));
            }
            assertThat(stopped.answer()).startsWith("PeerFailedException");
            assertThat(stopped.ask("shrink")).startsWith("PeerFailedException").contains("this rank is out");
            assertThat(stopped.ask("recover")).startsWith("PeerFailedException").contains("this rank is out");
            assertThat(ask(ranks, "sum")).containsOnly("3");
            assertThat(stopped.finish()).isZero();
        }
    }

    @Test
    void survivorsAgreeThoughTheirCoordinatorDiesWhileTheyShrink() throws Exception {
        try (Job job = new Job(ScriptedRank.class, 4, Job.coordinator())) {
            List<RankProcess> ranks = job.form(4);
            ranks.removeLast().kill();
            List<RankProcess> early = List.copyOf(ranks.subList(0, 2));
            assertThat(ask(early, "sum")).allMatch(failure -> failure.startsWith("PeerFailedException [3]"));
            early.forEach(rank -> rank.send("shrink"));
            Thread.sleep(500);

            ranks.removeFirst().kill();
            ranks.getLast().send("shrink");

            assertThat(Job.answers(ranks)).containsExactly("rank 0 of 2 in epoch 1", "rank 1 of 2 in epoch 1");
            assertThat(ask(ranks, "sum")).containsOnly("3");
        }
    }

    private static Config loopbackMember(int port) {
        Config config = new Config()
                .setProperty("hazelcast.local.localAddress", "127.0.0.1")
                .setProperty("hazelcast.socket.bind.any", "false")
                .setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.logging.type", "none");
        var join = config.getNetworkConfig().setPort(port).getJoin();
        join.getAutoDetectionConfig().setEnabled(false);
        join.getMulticastConfig().setEnabled(false);
        return config;
    }
}
