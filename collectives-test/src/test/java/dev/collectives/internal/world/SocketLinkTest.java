package dev.collectives.internal.world;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters;
import dev.collectives.Clusters.LinkMode;
import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.PeerFailedException;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.link.socket.SocketLink;
import dev.collectives.internal.testing.LocalCluster;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SocketLinkTest {
    private static final String MARK = "Nobody else may read this. ";

    @RepeatedTest(6)
    void ranksThatDialHeadToHeadKeepOneConnection(RepetitionInfo repetition) throws Exception {
        try (RelayedPair pair =
                new RelayedPair(repetition.getCurrentRepetition() % 2 == 0 ? LinkMode.SOCKET : LinkMode.TLS)) {
            assertThat(Joins.results(pair.start(rank -> pair.template(rank).allReduce(rank + 1, ReduceOp.SUM))))
                    .containsExactly(3, 3);
            Clusters.await()
                    .until(() ->
                            pair.relays.stream().mapToInt(Relay::connections).sum() == 1);
        }
    }

    @ParameterizedTest
    @CsvSource({"SOCKET,true", "TLS,false"})
    void aRelayReadsThePayloadOnlyWithoutTls(LinkMode link, boolean readable) throws Exception {
        byte[] marked = MARK.repeat(10_000).getBytes(US_ASCII);
        try (RelayedPair pair = new RelayedPair(link)) {
            assertThat(Joins.results(pair.start(rank -> broadcast(pair.template(rank), marked))))
                    .allMatch(got -> Arrays.equals(got, marked));
            String seen = pair.relays.stream().map(Relay::seen).collect(Collectors.joining());
            assertThat(seen.length()).isGreaterThan(marked.length);
            assertThat(Stream.of(MARK.substring(0, 8), "collect").map(seen::contains))
                    .containsOnly(readable);
        }
    }

    /** The first five bytes are the header of a record, unless a heartbeat comes between. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 40, 100_000, 250_000})
    void aChangedByteGivesAnErrorAndNeverAWrongResult(int offset) throws Exception {
        byte[] marked = MARK.repeat(10_000).getBytes(US_ASCII);
        try (RelayedPair pair = new RelayedPair(LinkMode.TLS)) {
            pair.relays.forEach(relay -> relay.changeByteAfter(offset));
            List<Future<Object>> ranks = pair.start(rank -> {
                for (int round = 0; round < 100; round++) {
                    assertThat(broadcast(pair.template(rank), marked)).isEqualTo(marked);
                }
                return "unnoticed";
            });
            assertThat(ranks.stream().map(Joins::failure)).allMatch(PeerFailedException.class::isInstance);
            if (offset >= 100_000) {
                assertThat(Joins.failure(ranks.getLast())).hasMessageContaining("bytes were changed");
            }
        }
    }

    @Test
    void aRankConnectsOnlyToThoseItNeeds() {
        List<Long> connected = LocalCluster.call(16, _ -> LinkMode.TLS.settings(), world -> {
            world.template().rank();
            return new Inspector(world)
                    .lanes().orElseThrow().peers().stream()
                            .filter(peer -> peer.tls() != null)
                            .count();
        });
        assertThat(connected.stream().mapToLong(Long::longValue).sum()).isBetween(16L, 16L * 15 - 16);
    }

    @ParameterizedTest
    @EnumSource(
            value = LinkMode.class,
            names = {"SOCKET", "TLS"})
    void aStalledStreamHoldsUpNeitherMemoryNorOtherGroups(LinkMode link) {
        int count = 32 << 20;
        Clusters.inWorlds(2, link.settings(), world -> {
            CollectiveTemplate all = world.template();
            try (CollectiveGroup other = all.duplicate()) {
                byte[] data = new byte[count];
                data[count - 1] = (byte) (1 - all.rank());
                CollectiveRequest early = all.rank() == 0 ? all.async().broadcast(TypedBuffer.of(data), 0) : null;
                for (int round = 0; round < 300; round++) {
                    assertThat(other.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
                }
                SocketLink sockets =
                        (SocketLink) world.engine().transport().links().getLast();
                assertThat(world.engine().locked(sockets::bufferBytes))
                        .isBetween(all.rank() == 0 ? 0L : 1L << 20, 5L << 20);
                other.barrier();
                (early != null ? early : all.async().broadcast(TypedBuffer.of(data), 0)).await();
                assertThat(data[count - 1]).isOne();
            }
        });
    }

    @Test
    void theReportsShowTheLinkTheCipherAndTheExpiry() {
        Clusters.inWorlds(2, LinkMode.TLS.settings(), world -> {
            world.template().allReduce(1, ReduceOp.SUM);
            Inspector inspector = new Inspector(world);
            assertThat(inspector.lanes().orElseThrow().text())
                    .containsPattern("localhost +socket +\\d+ +staged \\d+")
                    .containsPattern("\\d +TLSv1.3 +TLS_AES_256_GCM_SHA384 +CN=RANK +\\d{4}-")
                    .doesNotContain("UCX");
            assertThat(inspector.protocols().orElseThrow().text())
                    .containsPattern("socket +unpinned, reduce, blocking +\\S+ staged")
                    .containsPattern("TLS_AES_256_GCM_SHA384. The certificate of CN=RANK expires at \\d{4}-")
                    .doesNotContain("UCX", "shared memory");
            assertThat(world.status().orElseThrow().warnings()).isEmpty();
        });
    }

    private static byte[] broadcast(CollectiveTemplate world, byte[] data) {
        byte[] own = world.rank() == 0 ? data.clone() : new byte[data.length];
        world.broadcast(TypedBuffer.of(own), 0);
        return own;
    }
}
