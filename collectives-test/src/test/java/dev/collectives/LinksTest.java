package dev.collectives;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.testing.LocalCluster;
import dev.collectives.internal.world.World;
import dev.collectives.ucx.UcxSettings;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks which link and protocol are chosen for each kind of memory. */
class LinksTest {
    private static final int LENGTH = 300_000;

    private static void sumRanks(CollectiveTemplate collectives, TypedBuffer in, TypedBuffer out) {
        for (long i = 0; i < in.count(); i++) {
            in.segment().setAtIndex(JAVA_DOUBLE, i, (double) (i + collectives.rank()));
        }
        collectives.allReduce(in, out, ReduceOp.SUM);
        int size = collectives.size();
        assertThat(out.segment().toArray(JAVA_DOUBLE))
                .isEqualTo(LongStream.range(0, in.count())
                        .mapToDouble(i -> i * size + size * (size - 1) / 2.0)
                        .toArray());
    }

    private static Set<Protocol> protocolsUsed(World world) {
        int peer = 1 - world.template().rank();
        return Arrays.stream(Protocol.values())
                .filter(protocol -> Clusters.bytesSent(world, peer, protocol) > 0)
                .collect(Collectors.toSet());
    }

    @Test
    void ranksOnOneHostUseSharedMemoryAndNothingElse() {
        Clusters.inWorlds(2, LinkMode.SHARED_MEMORY.settings(), world -> {
            CollectiveTemplate collectives = world.template();
            sumRanks(collectives, TypedBuffer.of(new double[2]), TypedBuffer.of(new double[2]));
            assertThat(protocolsUsed(world)).containsOnly(Protocol.INLINE);

            sumRanks(collectives, TypedBuffer.of(new double[LENGTH]), TypedBuffer.of(new double[LENGTH]));
            assertThat(protocolsUsed(world)).containsOnly(Protocol.INLINE, Protocol.COPY);

            try (SharedBuffer shared = collectives.allocate(DataType.FLOAT64, LENGTH)) {
                do {
                    sumRanks(collectives, shared, TypedBuffer.of(new double[LENGTH]));
                } while (collectives.allReduce(protocolsUsed(world).size(), ReduceOp.MIN) < 3);
            }
            assertThat(protocolsUsed(world)).containsOnly(Protocol.INLINE, Protocol.COPY, Protocol.LEND);
            assertThat(world.status().orElseThrow().links().values()).containsExactly("shared memory");
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"UCX", "TCP"})
    void ucxStagesAllButMemoryThatCannotBeFreed(LinkMode link) {
        Clusters.inWorlds(2, link.settings(), world -> {
            CollectiveTemplate collectives = world.template();
            TypedBuffer out = TypedBuffer.of(new double[LENGTH]);
            try (Arena shared = Arena.ofShared();
                    Arena confined = Arena.ofConfined()) {
                sumRanks(collectives, TypedBuffer.of(new double[LENGTH]), out);
                sumRanks(collectives, TypedBuffer.of(shared.allocate(JAVA_DOUBLE, LENGTH), DataType.FLOAT64), out);
                assertThat(protocolsUsed(world)).containsOnly(Protocol.STAGED);

                sumRanks(collectives, TypedBuffer.of(confined.allocate(JAVA_DOUBLE, LENGTH), DataType.FLOAT64), out);
                assertThat(protocolsUsed(world)).containsOnly(Protocol.STAGED, Protocol.DIRECT);
            }
            assertThat(world.status().orElseThrow().links().values()).containsExactly("ucx");
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"UCX", "TCP"})
    void ucxTakesLongRunsThatCannotBeFreedAsAnIov(LinkMode link) {
        Clusters.inWorlds(2, link.settings(), world -> {
            CollectiveTemplate collectives = world.template();
            try (Arena shared = Arena.ofShared();
                    Arena confined = Arena.ofConfined();
                    SharedBuffer own = collectives.allocate(DataType.FLOAT64, LENGTH)) {
                TypedBuffer freeable = TypedBuffer.of(shared.allocate(JAVA_DOUBLE, LENGTH), DataType.FLOAT64);
                TypedBuffer pinned = TypedBuffer.of(confined.allocate(JAVA_DOUBLE, LENGTH), DataType.FLOAT64);
                for (long i = 0; i < LENGTH; i++) {
                    for (TypedBuffer buffer : List.of(freeable, pinned, own)) {
                        buffer.segment().setAtIndex(JAVA_DOUBLE, i, (double) i);
                    }
                }
                exchangeRows(collectives, pinned, 16, 1000);
                exchangeRows(collectives, freeable, 20_000, 14);
                exchangeRows(
                        collectives,
                        TypedBuffer.concat(pinned.slice(0, 100), freeable.slice(100, LENGTH - 100)),
                        20_000,
                        14);
                assertThat(protocolsUsed(world)).containsOnly(Protocol.STAGED);

                exchangeRows(collectives, pinned, 20_000, 14);
                exchangeRows(
                        collectives,
                        TypedBuffer.concat(own.slice(0, 50_001), pinned.slice(50_001, LENGTH - 50_001)),
                        20_000,
                        14);
                assertThat(Clusters.bytesSent(world, 1 - collectives.rank(), Protocol.IOV))
                        .isEqualTo(2L * 20_000 * 14 * Double.BYTES);
            }
        });
    }

    /** Sends rows of a buffer in which each element is its index. */
    private static void exchangeRows(CollectiveTemplate collectives, TypedBuffer indexes, int length, int rows) {
        double[] received = new double[rows * length];
        int peer = 1 - collectives.rank();
        collectives.sendReceive(indexes.strided(rows, length, length + 3L), peer, 0, TypedBuffer.of(received), peer, 0);
        assertThat(received)
                .isEqualTo(LongStream.range(0, received.length)
                        .mapToDouble(i -> i + Math.floorDiv(i, length) * 3.0)
                        .toArray());
    }

    @Test
    void bothUseUcxIfOneHasSharedMemoryOff() {
        List<Set<Protocol>> used =
                LocalCluster.call(2, rank -> (rank == 0 ? LinkMode.UCX : LinkMode.SHARED_MEMORY).settings(), world -> {
                    sumRanks(world.template(), TypedBuffer.of(new double[LENGTH]), TypedBuffer.of(new double[LENGTH]));
                    return protocolsUsed(world);
                });

        assertThat(used).containsOnly(Set.of(Protocol.STAGED));
    }

    @Test
    void bothFallBackToUcxAndSayWhyIfMemoryCannotBeShared() {
        WorldSettings plain = LinkMode.SHARED_MEMORY.settings();
        UcxSettings privateMemory = new UcxSettings(null, List.of(), List.of("lo"), "lo", Map.of("ALLOC_PRIO", "mmap"));

        List<String> links =
                LocalCluster.call(2, _ -> new WorldSettings(plain.timeouts().call(), true, privateMemory), world -> {
                    sumRanks(world.template(), TypedBuffer.of(new double[LENGTH]), TypedBuffer.of(new double[LENGTH]));
                    return world.status()
                            .orElseThrow()
                            .links()
                            .get(1 - world.template().rank());
                });

        assertThat(links).allMatch(link -> link.startsWith("ucx (UCX cannot"));
    }

    @Test
    void ranksWhoseTcpSegmentsDifferAreRefusedBeforeTheyConnect() {
        IntFunction<WorldSettings> settings = rank -> new WorldSettings(
                Duration.ofSeconds(5),
                true,
                new UcxSettings(
                        null,
                        List.of("tcp"),
                        List.of("lo"),
                        "lo",
                        rank == 2 ? Map.of("TCP_TX_SEG_SIZE", "8K") : Map.of()));

        CollectiveMismatchException refused = catchThrowableOfType(
                CollectiveMismatchException.class,
                () -> LocalCluster.call(3, settings, world -> world.template().size()));

        assertThat(refused).hasMessageContainingAll("UCX_TCP_TX_SEG_SIZE", "256K on ranks [0, 1]", "8K on ranks [2]");
        assertThat(refused.ranks()).containsExactly(2);
    }
}
