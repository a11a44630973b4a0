package dev.collectives.process;

import static dev.collectives.process.ConfinedRank.ask;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The application of one rank takes all its file descriptors for a while. */
@Tag("slow")
class FileDescriptorsTest {
    private static final long SHORTAGE_MILLIS = 1200;

    private final List<RankJvm> started = new ArrayList<>();

    @AfterEach
    void killRanks() {
        started.forEach(RankJvm::kill);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm,tcp", "tcp"})
    void theWorldHoldsAndStillFindsADeath(String transports) throws Exception {
        RankJvm[] ranks = start(2, transports);
        assertThat(ask("join", ranks)).containsOnly("ok");

        ask("hoard", ranks[0]);
        Thread.sleep(SHORTAGE_MILLIS);

        assertThat(ask("sum", ranks)).containsOnly("ok");
        assertThat(ask("state", ranks)).containsOnly("WHOLE");

        ranks[1].kill();

        assertThat(ask("sum", ranks[0]).getFirst())
                .contains("PeerFailedException")
                .doesNotContain("silent");
    }

    /** Among six ranks, 0 and 3 are not neighbours, so they connect only when they first need each other. */
    @ParameterizedTest
    @CsvSource({"'sm,tcp', address", "tcp, address", "tcp, socket"})
    void aFirstConnectionWaitsForADescriptorAndSaysSo(String transports, String connect) throws Exception {
        RankJvm[] ranks = start(6, transports);
        ask("set collectives.ucx.connect " + connect, ranks);
        assertThat(ask("join", ranks)).containsOnly("ok");
        ask("hoard", ranks[0]);
        ask("release-after " + SHORTAGE_MILLIS, ranks[0]);

        ranks[3].send("send 0");
        ranks[0].send("receive 3");

        assertThat(ranks[0].await("receive:")).isEqualTo("ok");
        assertThat(ranks[3].await("send:")).isEqualTo("ok");
        assertThat(ask("sum", ranks)).containsOnly("ok");
        assertThat(ranks[0].output()).contains("file descriptors", "ulimit -n").doesNotContain("accept() failed");
    }

    /** Rank 0 does not wait for rank 3, so only rank 3 can make up for the request that UCX has dropped. */
    @Test
    void aConnectionThatOnlyTheOtherRankWantsIsTriedAgain() throws Exception {
        RankJvm[] ranks = start(6, "sm,tcp");
        assertThat(ask("join", ranks)).containsOnly("ok");

        ask("hoard", ranks[0]);
        ask("release-after " + SHORTAGE_MILLIS, ranks[0]);
        assertThat(ask("send-short 0", ranks[3])).containsOnly("ok");

        assertThat(ask("receive 3", ranks[0])).containsOnly("ok");
        assertThat(ask("sum", ranks)).containsOnly("ok");
    }

    @Test
    void aJoinWithoutDescriptorsSaysSoAndWorksLater() throws Exception {
        RankJvm[] ranks = start(2, "sm,tcp");
        ask("hoard", ranks[1]);

        assertThat(ask("join", ranks[1]).getFirst()).contains("file descriptors", "ulimit -n");

        ask("release", ranks[1]);

        assertThat(ask("join", ranks)).containsOnly("ok");
        assertThat(ask("sum", ranks)).containsOnly("ok");
    }

    private RankJvm[] start(int size, String transports) throws IOException {
        int port = RankJvm.freePort();
        for (int rank = 0; rank < size; rank++) {
            started.add(RankJvm.of(ConfinedRank.class)
                    .prefix("sh", "-c", "ulimit -n 512 && exec \"$@\"", "sh")
                    .rank(rank, size, port)
                    .property("collectives.ucx.transports", transports)
                    .start());
        }
        return started.toArray(RankJvm[]::new);
    }
}
