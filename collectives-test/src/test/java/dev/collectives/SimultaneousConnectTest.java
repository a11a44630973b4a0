package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.testing.LocalCluster;
import dev.collectives.ucx.UcxSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Ranks with different shared memory settings open channels to each other at the same moment, with sends already
 * queued.
 */
class SimultaneousConnectTest {
    private static final int RANKS = 12;
    private static final List<Integer> LENGTHS = List.of(1, 3000, 2, 20_000);

    /** The join's barrier connects only {@code RANKS - 1} pairs when it is a tree. */
    private static final AlgorithmCatalog TREE = new AlgorithmCatalog(List.of(), Map.of("barrier", "tree"));

    private enum MemoryMode {
        RINGS,
        SHARED_MEMORY_OFF,
        /** The rank can map its peers' memory, but they cannot map the rank's. */
        PRIVATE_MEMORY;

        WorldSettings settings(boolean bySocket) {
            Map<String, String> config = this == PRIVATE_MEMORY ? Map.of("ALLOC_PRIO", "mmap") : Map.of();
            return new WorldSettings(
                    Duration.ofMinutes(1),
                    this != SHARED_MEMORY_OFF,
                    new UcxSettings(null, List.of(), List.of("lo"), "lo", config, bySocket),
                    TREE,
                    new TestCodec(),
                    Map.of(),
                    Tuning.DEFAULT);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPairHasRingsBothWaysOrNeither(boolean bySocket) {
        assertThat(connectAllPairs(0, bySocket)).isPositive();
    }

    @Test
    @Tag("slow")
    @Timeout(600)
    void manyUnequalPairsAgreeOnALink() {
        for (int seed = 1, pairs = 0; pairs < Soak.size(150, 1000); seed++) {
            pairs += connectAllPairs(seed, seed % 4 == 0);
        }
    }

    /** Returns how many pairs with different modes connected for the first time in the exchange. */
    private static int connectAllPairs(int seed, boolean bySocket) {
        List<MemoryMode> modes = new ArrayList<>(IntStream.range(0, RANKS)
                .mapToObj(rank -> MemoryMode.values()[rank % 3])
                .toList());
        Collections.shuffle(modes, new Random(seed));
        return LocalCluster.call(RANKS, rank -> modes.get(rank).settings(bySocket), world -> {
                    int rank = world.template().rank();
                    Set<Integer> known =
                            Set.copyOf(world.status().orElseThrow().links().keySet());
                    world.template().barrier();
                    exchangeWithAll(world.template(), new Random(seed * 100L + rank));

                    int[] peers = IntStream.range(0, RANKS)
                            .filter(peer -> peer != rank)
                            .toArray();
                    for (int peer : peers) {
                        boolean rings = modes.get(rank) == MemoryMode.RINGS && modes.get(peer) == MemoryMode.RINGS;
                        String pair = "seed %d: %s to %s".formatted(seed, modes.get(rank), modes.get(peer));
                        assertThat(world.status().orElseThrow().links().get(peer))
                                .as(pair)
                                .startsWith(rings ? "shared memory" : "ucx");
                        assertThat(Clusters.bytesSent(world, peer, rings ? Protocol.STAGED : Protocol.COPY))
                                .as(pair)
                                .isZero();
                    }
                    world.template().barrier();
                    return (int) IntStream.of(peers)
                            .filter(peer -> peer > rank && !known.contains(peer) && modes.get(peer) != modes.get(rank))
                            .count();
                })
                .stream()
                .mapToInt(Integer::intValue)
                .sum();
    }

    /** All messages have one tag, so only their order tells them apart. */
    private static void exchangeWithAll(CollectiveTemplate world, Random random) {
        List<Integer> peers = new ArrayList<>(IntStream.range(0, RANKS)
                .filter(peer -> peer != world.rank())
                .boxed()
                .toList());
        Collections.shuffle(peers, random);
        List<CollectiveRequest> sends = new ArrayList<>();
        for (int peer : peers) {
            LENGTHS.forEach(length ->
                    sends.add(world.async().send(TypedBuffer.of(message(world.rank(), length)), peer, 0)));
        }
        for (int peer : peers) {
            for (int length : LENGTHS) {
                long[] received = new long[length];
                world.receive(TypedBuffer.of(received), peer, 0);
                assertThat(Arrays.mismatch(received, message(peer, length))).isNegative();
            }
        }
        sends.forEach(CollectiveRequest::await);
    }

    private static long[] message(int sender, int length) {
        long[] values = new long[length];
        for (int i = 0; i < length; i++) {
            values[i] = (long) i * RANKS + sender;
        }
        return values;
    }
}
