package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.topology.Placement;
import dev.collectives.process.probe.ElasticKMeans;
import dev.collectives.process.probe.MixedProbe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Worlds whose ranks have loaded different versions of UCX. */
@Tag("slow")
@Timeout(300)
class MixedUcxTest {
    /** If these tests run in a container, the bundled UCX can reach an older one only over TCP. */
    private static final String LINK_TO_OLDER_UCX =
            (Placement.ofThisProcess(null).isInRootIpcNamespace() ? Job.Link.SHARED_MEMORY : Job.Link.TCP).property;

    /** The oldest version differs most from the bundled one, so it always runs. The others are sampled. */
    static Stream<String> versions() {
        List<String> all = Supported.ucxVersions();
        return Stream.concat(Stream.of(all.getFirst()), Soak.sample(all.subList(1, all.size()), 1).stream());
    }

    /**
     * Ranks 0 to 2 share a host, and only rank 2 has the bundled UCX. So each pair of versions meets on one host and
     * across two.
     */
    @ParameterizedTest
    @MethodSource("versions")
    void eachWorksWithItselfAndWithTheBundledOne(String version) throws Exception {
        String home = Supported.ucxHome(version);
        try (TwoHosts hosts = new TwoHosts(false);
                Job job = new Job(MixedProbe.class, 4, TwoHosts.COORDINATOR)) {
            List<RankProcess> ranks = List.of(
                    hosts.start(job, 0, "collectives.cluster.rank=0", home),
                    hosts.start(job, 0, "collectives.cluster.rank=1", home),
                    hosts.start(job, 0, "collectives.cluster.rank=2", LINK_TO_OLDER_UCX),
                    hosts.start(job, 1, "collectives.cluster.rank=3", home));

            List<String> answers = Job.answers(ranks);
            assertThat(answers).allMatch(answer -> answer.startsWith("rank "));
            assertThat(answers.get(0))
                    .startsWith("rank 0 on UCX " + version + " has {1=shared memory, 2=")
                    .endsWith("3=ucx}");
            assertThat(answers.get(2)).startsWith("rank 2 on UCX " + Supported.BUNDLED_UCX);
            for (RankProcess rank : ranks) {
                assertThat(rank.awaitExit()).isZero();
            }
        }
    }

    @Test
    void aPairThatUcxCannotConnectIsRefusedWithBothVersionsNamed() throws Exception {
        try (Job job = new Job(MixedProbe.class, 2, Job.Link.TCP.property)) {
            assertBothAreRefused(
                    List.of(job.start("collectives.cluster.rank=0", Supported.ucxHome("1.18.1")), job.startRank(1)),
                    "UCX 1.18.1 and UCX " + Supported.BUNDLED_UCX + " cannot connect over TCP on loopback");
        }
    }

    @Test
    void aPairThatWouldCrashInOneContainerIsRefused() throws Exception {
        try (TwoHosts hosts = new TwoHosts();
                Job job = new Job(MixedProbe.class, 2)) {
            assertBothAreRefused(
                    List.of(hosts.start(job, 0, Supported.ucxHome("1.18.1")), hosts.start(job, 0)),
                    "through shared memory inside one container");
        }
    }

    @Test
    void ranksWhoseVariablesGiveDifferentTcpSegmentsAreRefused() throws Exception {
        try (Job job = new Job(MixedProbe.class, 2, Job.Link.TCP.property)) {
            ProcessBuilder odd = job.command("collectives.cluster.rank=1");
            odd.environment().put("UCX_TCP_TX_SEG_SIZE", "8192");

            assertBothAreRefused(
                    List.of(job.startRank(0), job.start(odd)),
                    "UCX_TCP_TX_SEG_SIZE must be the same on all ranks, but it is 256K on ranks [0], and 8K on ranks [1]");
        }
    }

    @Test
    @Tag("soak") // EarlierCommitsTest replaces the ranks of a running job in CI.
    void anElasticJobIsMovedToAnotherUcxARankAtATime(@TempDir Path folder) throws Exception {
        Path stop = folder.resolve("stop");
        String old = Supported.ucxHome("1.16.0");
        ElasticJobLog jobLog = new ElasticJobLog();
        try (TwoHosts hosts = new TwoHosts(false);
                Job job = new Job(ElasticKMeans.class, 3, "stop-file=" + stop)) {
            List<RankProcess> ranks = new ArrayList<>(
                    List.of(hosts.start(job, 0, old), hosts.start(job, 0, old), hosts.start(job, 1, old)));
            for (int replaced = 0; replaced < 3; replaced++) {
                jobLog.awaitProgress(job, 3);
                RankProcess spare =
                        hosts.start(job, replaced / 2, replaced < 2 ? LINK_TO_OLDER_UCX : Job.Link.TCP.property);
                spare.awaitLog("waits as a spare");
                ranks.set(replaced, spare).kill();
            }
            jobLog.awaitProgress(job, 3);
            Files.createFile(stop);
            for (RankProcess rank : ranks) {
                assertThat(rank.awaitExit()).isZero();
            }
            jobLog.read(job.started());
            jobLog.verify();
        }
    }

    private static void assertBothAreRefused(List<RankProcess> ranks, String reason) throws InterruptedException {
        assertThat(Job.answers(ranks))
                .allSatisfy(answer -> assertThat(answer)
                        .startsWith("CollectiveMismatchException")
                        .contains(reason));
        for (RankProcess rank : ranks) {
            assertThat(rank.awaitExit()).isZero();
        }
    }
}
