package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.plan.Operation;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks where gathers and in-place calls put each block. */
class BlockPlacementTest {
    @ParameterizedTest
    @CsvSource({
        "3,SHARED_MEMORY",
        "5,SHARED_MEMORY",
        "6,SHARED_MEMORY",
        "7,SHARED_MEMORY",
        "3,TCP",
        "5,TCP",
        "6,TCP",
        "7,TCP"
    })
    void everyAlgorithmGathersLongBlocksInRankOrder(int ranks, LinkMode link) {
        int length = 100_001;
        int[] expected = IntStream.range(0, ranks * length).map(i -> i / length).toArray();
        ForcedAlgorithms.withEachAlgorithm(Operation.ALL_GATHER, link, ranks, collectives -> {
            int[] own = new int[length];
            Arrays.fill(own, collectives.rank());
            int[] all = new int[ranks * length];
            Arrays.fill(all, -1);
            collectives.allGather(TypedBuffer.of(own), TypedBuffer.of(all));
            assertThat(Arrays.mismatch(all, expected)).isEqualTo(-1);
        });
    }

    @ParameterizedTest
    @CsvSource({"SHARED_MEMORY,true", "SHARED_MEMORY,false", "TCP,true", "TCP,false"})
    void anAllGatherVInPlaceLeavesTheGapsAlone(LinkMode link, boolean wholeBufferAsInput) {
        Layout layout = Layout.of(new long[] {2, 0, 3}, new long[] {6, 5, 0});
        int[] expected = {20, 21, 22, -1, -1, -1, 1, 2, -1};
        ForcedAlgorithms.withEachAlgorithm(Operation.ALL_GATHER_V, link, 3, collectives -> {
            int offset = (int) layout.offset(collectives.rank());
            int count = (int) layout.count(collectives.rank());
            int[] values = new int[9];
            Arrays.fill(values, -1);
            System.arraycopy(expected, offset, values, offset, count);
            TypedBuffer all = TypedBuffer.of(values);
            collectives.allGatherV(wholeBufferAsInput ? all : all.slice(offset, count), all, layout);
            assertThat(values).isEqualTo(expected);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED_MEMORY", "TCP"})
    void emptyBlocksLeaveNothingBehindForTheNextCall(LinkMode link) {
        ForcedAlgorithms.withEachAlgorithm(Operation.ALL_GATHER_V, link, 4, collectives -> {
            int rank = collectives.rank();
            Layout layout = Layout.of(0, 3, 0, 2);
            TypedBuffer own = TypedBuffer.of(new int[][] {{}, {10, 11, 12}, {}, {30, 31}}[rank]);
            TypedBuffer none = TypedBuffer.of(new int[0]);
            int[] all = new int[5];
            collectives.allGatherV(own, TypedBuffer.of(all), layout);
            collectives.allGatherV(none, TypedBuffer.of(all), Layout.of(0, 0, 0, 0));
            assertThat(all).containsExactly(10, 11, 12, 30, 31);
            assertThat(collectives.allGatherV(own).ints()).containsExactly(10, 11, 12, 30, 31);
            assertThat(collectives.allGatherV(none).ints()).isEmpty();
            assertThat(collectives.allReduce(rank + 1, ReduceOp.SUM)).isEqualTo(10);
        });
    }

    @Test
    void oneBufferGivenTwiceHoldsTheOwnBlockInItsPlace() {
        LinkMode.SHARED_MEMORY.run(3, collectives -> {
            int rank = collectives.rank();
            int[] values = new int[3];
            TypedBuffer all = TypedBuffer.of(values);
            values[rank] = rank + 1;
            collectives.allGather(all, all);
            assertThat(values).containsExactly(1, 2, 3);

            values[rank] *= 10;
            collectives.gather(rank == 1 ? all : all.slice(rank, 1), all, 1);
            collectives.scatter(all, rank == 1 ? all : all.slice(0, 1), 1);
            assertThat(values).isEqualTo(new int[][] {{10, 2, 3}, {10, 20, 30}, {30, 2, 30}}[rank]);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5})
    void aReduceScatterOnOneBufferLeavesItsResultAtTheStart(int ranks) {
        ForcedAlgorithms.withEachAlgorithm(
                Operation.REDUCE_SCATTER, LinkMode.SHARED_MEMORY, Clusters.TINY, ranks, collectives -> {
                    for (int count : new int[] {0, 1, 7, 3001}) {
                        long[] values =
                                LongStream.range(0, (long) ranks * count).toArray();
                        collectives.reduceScatter(TypedBuffer.of(values), TypedBuffer.of(values), ReduceOp.SUM);
                        assertSumsAtTheStart(values, (long) collectives.rank() * count, count, ranks);
                    }
                });
        ForcedAlgorithms.withEachAlgorithm(
                Operation.REDUCE_SCATTER_V, LinkMode.SHARED_MEMORY, Clusters.TINY, ranks, collectives -> {
                    SplittableRandom random = new SplittableRandom(ranks);
                    for (int trial = 0; trial < 20; trial++) {
                        long[] counts = random.longs(ranks, 0, 1L << random.nextInt(1, 12))
                                .toArray();
                        Layout layout = trial % 2 == 0
                                ? Layout.of(counts)
                                : Layout.of(counts, random.longs(ranks, 0, 2000).toArray());
                        long[] values = LongStream.range(0, layout.extent()).toArray();
                        collectives.reduceScatterV(
                                TypedBuffer.of(values), layout, TypedBuffer.of(values), ReduceOp.SUM);
                        assertSumsAtTheStart(
                                values, layout.offset(collectives.rank()), counts[collectives.rank()], ranks);
                    }
                });
    }

    private static void assertSumsAtTheStart(long[] values, long offset, long count, int ranks) {
        assertThat(values)
                .isEqualTo(LongStream.range(0, values.length)
                        .map(i -> i < count ? (offset + i) * ranks : i)
                        .toArray());
    }
}
