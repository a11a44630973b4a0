package dev.collectives;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.group.TuningHooks;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.world.World;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import java.lang.foreign.MemoryLayout;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scratch memory is pooled, and does not grow with the message. */
class ScratchTest {
    private static final int RANKS = 5;

    private static TypedBuffer blocks(int blocks, int length) {
        return TypedBuffer.of(new int[blocks * length]);
    }

    private static long scratch(World world) {
        return world.engine().locked(world.engine().scratch()::bytes);
    }

    /** Makes the call in place where possible, since that needs the most scratch memory. */
    private static void call(CollectiveTemplate collectives, Operation operation, int length) {
        TypedBuffer all = blocks(RANKS, length);
        TypedBuffer own = all.slice((long) collectives.rank() * length, length);
        Layout layout = Layout.of(LongStream.generate(() -> length).limit(RANKS).toArray());
        switch (operation) {
            case BARRIER -> collectives.barrier();
            case BROADCAST -> collectives.broadcast(all, 1);
            case REDUCE -> collectives.reduce(all, all, ReduceOp.SUM, 1);
            case ALL_REDUCE -> collectives.allReduce(all, all, ReduceOp.SUM);
            case REDUCE_SCATTER -> collectives.reduceScatter(all, own, ReduceOp.SUM);
            case SCAN -> collectives.scan(all, all, ReduceOp.SUM);
            case EXCLUSIVE_SCAN -> collectives.exclusiveScan(all, all, ReduceOp.SUM);
            case GATHER -> collectives.gather(own, all, 1);
            case SCATTER -> collectives.scatter(all, own, 1);
            case ALL_GATHER -> collectives.allGather(own, all);
            case ALL_TO_ALL -> collectives.allToAll(all, all);
            case GATHER_V -> collectives.gatherV(own, all, layout, 1);
            case SCATTER_V -> collectives.scatterV(all, layout, own, 1);
            case ALL_GATHER_V -> collectives.allGatherV(own, all, layout);
            case ALL_TO_ALL_V -> collectives.allToAllV(all, layout, all, layout);
            case REDUCE_SCATTER_V -> collectives.reduceScatterV(all, layout, own, ReduceOp.SUM);
        }
    }

    @ParameterizedTest
    @EnumSource
    @Optimized
    void noAlgorithmNeedsMoreThanAFewSegments(Operation operation) {
        int segment = 16 << 10;
        Tuning tuning = new Tuning(64, 1 << 20, 32 << 10, 1, 256 << 10, List.of(segment));
        for (Planner planner : ForcedAlgorithms.algorithms(operation)) {
            SharedWorlds.run(LinkMode.SHARED_MEMORY, tuning, RANKS, world -> {
                // Closing the pool frees what earlier calls have left in it.
                world.engine().runLocked(world.engine().scratch()::close);
                call(new TuningHooks(world.template()).forcing(operation, planner), operation, 8 * segment);
                assertThat(scratch(world)).as(planner.name()).isLessThanOrEqualTo(8L * segment);
            });
        }
    }

    @Test
    void callsAndGroupsReturnTheirScratchToThePool() {
        AlgorithmCatalog bruck = new AlgorithmCatalog(List.of(), Map.of("allToAll", "bruck"));
        Clusters.inWorlds(RANKS, LinkMode.SHARED_MEMORY.settings(bruck, Tuning.DEFAULT), world -> {
            CollectiveTemplate collectives = world.template();
            TypedBuffer values = blocks(RANKS, 1000);
            collectives.duplicate().close();
            collectives.allToAll(values, values);
            long ofOneCall = scratch(world);
            assertThat(ofOneCall).isPositive();
            for (CallForm form : CallForm.values()) {
                form.of(collectives).allToAll(values, values);
                try (CollectiveGroup group = collectives.duplicate()) {
                    group.persistent().allToAll(values, values);
                }
            }
            assertThat(scratch(world)).isEqualTo(ofOneCall);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {33, 40, 63, 100})
    void theLargestRecordsAreCutIntoWholeSegments(int count) {
        DataType page = DataType.of(MemoryLayout.sequenceLayout(4096, JAVA_LONG));
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            long[] sent = LongStream.range(0, 4096L * count).toArray();
            long[] data = collectives.rank() == 0 ? sent.clone() : new long[sent.length];

            collectives.broadcast(TypedBuffer.of(data).as(page), 0);

            assertThat(data).isEqualTo(sent);
        });
    }
}
