package dev.collectives.oracle;

import dev.collectives.Clusters;
import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares random calls of every operation with a sequential loop, on real UCX. */
class OracleTest {
    /**
     * Sizes in bytes at which the code path changes: a ring's cell, a vector, the zero-copy threshold, a fragment and a
     * segment.
     */
    private static final int[] TINY_BOUNDARIES = {0, 8, 16, 48, 64, 128, 256, 512, 4096, 9000};

    private static final int[] SHORT_BOUNDARIES = {0, 8, 16, 48, 64, 128, 1000, 4096};
    private static final int[] LONG_BOUNDARIES = {32 << 10, 64 << 10, 256 << 10, 1 << 20};

    /** Forces the n-th algorithm of every operation, modulo the number of its algorithms. */
    private static AlgorithmCatalog forcing(int n) {
        Map<String, String> forced = new HashMap<>();
        for (Operation operation : Operation.values()) {
            List<Planner> candidates = AlgorithmCatalog.BUILT_IN.candidates(
                    new Problem(operation, GroupShape.onOneHost(2), 0, Problem.Ordering.ANY));
            forced.put(operation.name(), AlgorithmCatalog.label(candidates.get(n % candidates.size())));
        }
        return new AlgorithmCatalog(List.of(), forced);
    }

    private static void compare(
            int ranks, WorldSettings settings, long seed, int repeats, int[] boundaries, boolean delayed) {
        Clusters.inWorlds(ranks, settings, world -> {
            SplittableRandom random = new SplittableRandom(seed);
            for (int repeat = 0; repeat < repeats; repeat++) {
                for (Operation operation : Operation.values()) {
                    if (random.nextInt(ranks) == world.template().rank() && delayed) {
                        Thread.sleep(3);
                    }
                    new RandomCall(world.template(), operation, random.nextLong(), boundaries).run();
                }
            }
        });
    }

    /** The 36 worlds cover every size from 1 to 9 on every link, and run every algorithm at least three times. */
    static IntStream worlds() {
        return IntStream.range(0, 36);
    }

    @ParameterizedTest
    @MethodSource("worlds")
    void withOneSlotRingsShortSegmentsAndADelayedRank(int world) {
        LinkMode link = List.of(LinkMode.SHARED_MEMORY, LinkMode.TCP, LinkMode.SHARED_MEMORY, LinkMode.UCX)
                .get(world / 9);
        compare(1 + world % 9, link.settings(forcing(world), Clusters.TINY), world, 2, TINY_BOUNDARIES, true);
    }

    @ParameterizedTest
    @CsvSource({"2,SHARED_MEMORY", "3,TCP", "4,UCX", "7,SHARED_MEMORY"})
    void withTheDefaultSettings(int ranks, LinkMode link) {
        compare(ranks, link.settings(), 100 + ranks, 12, SHORT_BOUNDARIES, false);
    }

    @ParameterizedTest
    @CsvSource({"2,SHARED_MEMORY", "3,SHARED_MEMORY", "2,TCP", "3,UCX"})
    @Tag("slow")
    void atTheLongBoundaries(int ranks, LinkMode link) {
        compare(ranks, link.settings(), 200L + ranks + 10L * link.name().length(), 1, LONG_BOUNDARIES, false);
    }

    @Test
    void on32Ranks() {
        compare(32, LinkMode.SHARED_MEMORY.settings(), 32, 2, SHORT_BOUNDARIES, false);
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("worlds")
    void withManyRepeats(int world) {
        LinkMode link = List.of(LinkMode.values()).get(world % 3);
        compare(
                2 + world % 8,
                link.settings(forcing(world / 3), Clusters.TINY),
                1000 + world,
                12,
                TINY_BOUNDARIES,
                false);
    }
}
