package dev.collectives.oracle;

import dev.collectives.Clusters;
import dev.collectives.Clusters.LinkMode;
import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.SharedWorlds;
import dev.collectives.Soak;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.group.TuningHooks;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares random calls of every operation with a sequential loop, on real links. */
class OracleTest {
    /**
     * Sizes in bytes at which the code path changes: a ring's cell, a vector, the zero-copy threshold, a fragment and a
     * segment.
     */
    static final int[] TINY_BOUNDARIES = {0, 8, 16, 48, 64, 128, 256, 512, 4096, 9000};

    private static final int[] SHORT_BOUNDARIES = {0, 8, 16, 48, 64, 128, 1000, 4096};
    private static final int[] LONG_BOUNDARIES = {32 << 10, 64 << 10, 256 << 10, 1 << 20};

    static final int MAX_RANKS = 9;

    /** Returns a view of the group for each operation, which forces its n-th algorithm, modulo their number. */
    static Function<Operation, CollectiveTemplate> forcing(CollectiveTemplate group, int n) {
        TuningHooks hooks = new TuningHooks(group);
        Map<Operation, CollectiveTemplate> views = new EnumMap<>(Operation.class);
        for (Operation operation : Operation.values()) {
            List<Planner> candidates = AlgorithmCatalog.BUILT_IN.candidates(
                    new Problem(operation, GroupShape.onOneHost(2), 0, Problem.Ordering.ANY), true);
            views.put(operation, hooks.forcing(operation, candidates.get(n % candidates.size())));
        }
        return views::get;
    }

    private static void compare(
            Function<Operation, CollectiveTemplate> views, long seed, int repeats, int[] boundaries, boolean delayed)
            throws InterruptedException {
        SplittableRandom random = new SplittableRandom(seed);
        for (int repeat = 0; repeat < repeats; repeat++) {
            for (Operation operation : Operation.values()) {
                CollectiveTemplate group = views.apply(operation);
                if (random.nextInt(group.size()) == group.rank() && delayed) {
                    Thread.sleep(3);
                }
                new RandomCall(group, operation, random.nextLong(), boundaries).run();
            }
        }
    }

    private static void compareWithDefaults(int ranks, LinkMode link, long seed, int repeats, int[] boundaries) {
        link.run(ranks, world -> compare(_ -> world, seed, repeats, boundaries, false));
    }

    /**
     * Compares on the first ranks of a shared world. One or two ranks get a world of that size, because a world of one has
     * no UCX, and two ranks that have a core each wait in another way.
     */
    static void compareWithTinyBuffers(
            int ranks, LinkMode link, int algorithm, long seed, int repeats, boolean delayed) {
        SharedWorlds.run(link, Clusters.TINY, ranks <= 2 ? ranks : MAX_RANKS, world -> {
            boolean takesPart = world.template().rank() < ranks;
            try (CollectiveGroup group = world.template().split(takesPart ? 0 : 1, 0)) {
                if (takesPart) {
                    compare(forcing(group, algorithm), seed, repeats, TINY_BOUNDARIES, delayed);
                }
            }
        });
    }

    /** The 36 worlds cover every size from 1 to 9 on every link, and run every algorithm at least three times. */
    static IntStream worlds() {
        return IntStream.range(0, 36);
    }

    /** Returns nine of the worlds, which have every size and every link among them. */
    static IntStream oneWorldOfEachSize() {
        return IntStream.of(0, 4, 5, 10, 15, 20, 25, 30, 35);
    }

    static IntStream otherWorlds() {
        return worlds().filter(world -> oneWorldOfEachSize().noneMatch(quick -> quick == world));
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("otherWorlds")
    void withEverySizeOnEveryLink(int world) {
        withOneSlotRingsShortSegmentsAndADelayedRank(world);
    }

    @ParameterizedTest
    @MethodSource("oneWorldOfEachSize")
    void withOneSlotRingsShortSegmentsAndADelayedRank(int world) {
        LinkMode link = List.of(LinkMode.SHARED_MEMORY, LinkMode.TCP, LinkMode.SHARED_MEMORY, LinkMode.UCX)
                .get(world / MAX_RANKS);
        compareWithTinyBuffers(1 + world % MAX_RANKS, link, world, world, 2, true);
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({"2,SHARED_MEMORY", "3,TCP", "5,SHARED_MEMORY"})
    void meansWhoseSumsOverflowByEveryAlgorithm(int ranks, LinkMode link) {
        SharedWorlds.run(link, Clusters.TINY, ranks, world -> {
            TuningHooks hooks = new TuningHooks(world.template());
            SplittableRandom random = new SplittableRandom(ranks);
            for (Operation operation : Operation.values()) {
                if (Collective.of(operation).reduces()) {
                    Problem problem = new Problem(operation, GroupShape.onOneHost(ranks), 0, Problem.Ordering.ANY);
                    for (Planner planner : AlgorithmCatalog.BUILT_IN.candidates(problem, true)) {
                        CollectiveTemplate group = hooks.forcing(operation, planner);
                        for (int repeat = Soak.size(2, 40); repeat > 0; repeat--) {
                            new RandomCall(
                                            group,
                                            operation,
                                            random.nextLong(),
                                            TINY_BOUNDARIES,
                                            ReduceOp.AVG::equals,
                                            false)
                                    .run();
                        }
                    }
                }
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"2,SHARED_MEMORY", "3,TCP", "4,UCX", "7,SHARED_MEMORY", "3,SOCKET", "2,TLS"})
    void withTheDefaultSettings(int ranks, LinkMode link) {
        compareWithDefaults(ranks, link, 100 + ranks, Soak.size(6, 12), SHORT_BOUNDARIES);
    }

    @ParameterizedTest
    @CsvSource({"2,SHARED_MEMORY", "3,SHARED_MEMORY", "2,TCP", "3,UCX"})
    @Tag("slow")
    void atTheLongBoundaries(int ranks, LinkMode link) {
        compareWithDefaults(ranks, link, 200L + ranks + 10L * link.name().length(), 1, LONG_BOUNDARIES);
    }

    @Test
    @Tag("slow")
    void on32Ranks() {
        LinkMode.SHARED_MEMORY.runInNewWorld(32, world -> compare(_ -> world, 32, 2, SHORT_BOUNDARIES, false));
    }

    static List<Integer> sampledWorlds() {
        return Soak.sample(worlds().boxed().toList(), 6, "oracle");
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("sampledWorlds")
    void withManyRepeats(int world) {
        LinkMode link = List.of(LinkMode.values()).get(world % 3);
        compareWithTinyBuffers(2 + world % 8, link, world / 3, 1000 + world, 12, false);
    }
}
