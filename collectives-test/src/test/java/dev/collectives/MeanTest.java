package dev.collectives;

import static dev.collectives.ReduceOp.AVG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.plan.Operation;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks means at both ends of each type's range. The oracle covers every operation, view and call form. */
class MeanTest {
    private static short[] mean(CollectiveTemplate collectives, DataType type, ReduceOp op, short[] values) {
        short[] result = values.clone();
        TypedBuffer buffer = TypedBuffer.of(result).as(type);
        collectives.allReduce(buffer, buffer, op);
        return result;
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5, 7})
    void theMeanOfEqualValuesIsThatValueHoweverHugeOrTiny(int ranks) {
        // Each array has a huge value, the greatest of both signs, the least subnormal and negative zero.
        short[] halves = {Float.floatToFloat16(40_000), 0x7BFF, (short) 0xFBFF, 1, (short) 0x8000};
        short[] bfloats = {0x7F35, 0x7F7F, (short) 0xFF7F, 1, (short) 0x8000};
        float[] floats = {3e38f, Float.MAX_VALUE, -Float.MAX_VALUE, Float.MIN_VALUE, -0f};
        double[] doubles = {1.1e308, Double.MAX_VALUE, -Double.MAX_VALUE, Double.MIN_VALUE, -0.0};
        ForcedAlgorithms.withEachAlgorithm(Operation.ALL_REDUCE, LinkMode.SHARED_MEMORY, ranks, collectives -> {
            for (ReduceOp op : List.of(AVG, AVG.ordered())) {
                assertThat(mean(collectives, DataType.FLOAT16, op, halves)).isEqualTo(halves);
                assertThat(mean(collectives, DataType.BFLOAT16, op, bfloats)).isEqualTo(bfloats);
                float[] singles = floats.clone();
                collectives.allReduce(singles, op);
                assertThat(singles).isEqualTo(floats);
                double[] result = doubles.clone();
                collectives.allReduce(result, op);
                assertThat(result).isEqualTo(doubles);
                assertThat(collectives.allReduce(Float.MAX_VALUE, op)).isEqualTo(Float.MAX_VALUE);
            }
        });
    }

    @Test
    void onlyAnInputThatIsNotFiniteGivesAMeanThatIsNot() {
        double max = Double.MAX_VALUE;
        double infinity = Double.POSITIVE_INFINITY;
        double[][] columns = {
            {max, max, -max, -max, 5 * Double.MIN_VALUE},
            {max, max, max, max, -infinity},
            {1, infinity, 1, 1, 1},
            {1, infinity, 1, -infinity, 1},
            {max, max, Double.NaN, 1, 1}
        };
        LinkMode.SHARED_MEMORY.run(5, collectives -> {
            double[] values = Arrays.stream(columns)
                    .mapToDouble(column -> column[collectives.rank()])
                    .toArray();
            collectives.allReduce(values, AVG.ordered());
            assertThat(values).isEqualTo(new double[] {Double.MIN_VALUE, -infinity, infinity, Double.NaN, Double.NaN});
        });
    }

    /** Where ranks share no memory, the first length is too short to begin with a vote. */
    @ParameterizedTest
    @CsvSource({"40000,UCX", "40000,SHARED_MEMORY", "70001,UCX", "786432,SHARED_MEMORY"})
    void theOtherMeansOfALongCallKeepTheBitsOfALoop(int length, LinkMode link) {
        List<Integer> huge = List.of(0, 16_383, 16_384, 35_001, length - 1);
        link.run(3, collectives -> {
            float[] values = new float[length];
            float[] expected = new float[length];
            IntStream.range(0, length).forEach(i -> {
                values[i] = 1f / (i + 1 + collectives.rank());
                expected[i] = (1f / (i + 1) + 1f / (i + 2) + 1f / (i + 3)) / 3;
            });
            huge.forEach(i -> values[i] = expected[i] = 2e38f);
            collectives.allReduce(values, AVG.ordered());
            assertThat(Arrays.mismatch(values, expected)).isEqualTo(-1);
        });
    }

    @Test
    void aPersistentMeanInPlaceFollowsItsValuesInAndOutOfRange() {
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            double[] values = new double[40_000];
            try (PersistentCollective mean = collectives.persistent().allReduce(values, AVG)) {
                for (double last : new double[] {1, Double.MAX_VALUE, Double.MIN_VALUE, -Double.MAX_VALUE}) {
                    Arrays.fill(values, collectives.rank());
                    values[values.length - 1] = last;
                    mean.start();
                    mean.await();
                    assertThat(Arrays.stream(values).distinct()).containsExactly(0.5, last);
                }
            }
        });
    }

    /** The terms double up to the end of the range, so the sums begin to overflow on the way. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5})
    void noTermIsLargeEnoughToOverflowAndSmallEnoughToGoUnnoticed(int ranks) {
        LinkMode.SHARED_MEMORY.run(ranks, collectives -> {
            for (int shift = 6; shift >= 0; shift--) {
                for (int sign : List.of(1, -1)) {
                    double top = Math.scalb(sign * 1.75, -shift);
                    assertScanKeeps(collectives, DataType.FLOAT64, Double.doubleToLongBits(Math.scalb(top, 1023)));
                    int single = Float.floatToIntBits((float) Math.scalb(top, 127));
                    assertScanKeeps(collectives, DataType.FLOAT32, single);
                    assertScanKeeps(collectives, DataType.BFLOAT16, single >> 16);
                    assertScanKeeps(collectives, DataType.FLOAT16, Float.floatToFloat16((float) Math.scalb(top, 15)));
                }
            }
        });
    }

    /** Puts a value among zeros, both in a whole word and in the bytes after the last one. */
    private static void assertScanKeeps(CollectiveTemplate collectives, DataType type, long bits) {
        int width = (int) type.byteSize();
        for (int place : List.of(1, 4)) {
            byte[] values = new byte[5 * width];
            MemorySegment.copy(
                    MemorySegment.ofArray(new long[] {bits}),
                    0,
                    MemorySegment.ofArray(values),
                    (long) place * width,
                    width);
            byte[] means = values.clone();
            collectives.scan(
                    TypedBuffer.of(means).as(type), TypedBuffer.of(means).as(type), AVG);
            assertThat(means).as("%s %x", type, bits).isEqualTo(values);
        }
    }

    @Test
    void aLongReduceScatterInPlaceMendsTheMeansOfEachRank() {
        int block = 12_000;
        LinkMode.SHARED_MEMORY.run(3, collectives -> {
            double[] expected = IntStream.range(0, 3 * block)
                    .mapToDouble(i -> i % 7001 == 0 ? Double.MAX_VALUE : i)
                    .toArray();
            double[] values = expected.clone();
            collectives.reduceScatter(TypedBuffer.of(values), TypedBuffer.of(values), AVG);
            int own = collectives.rank() * block;
            assertThat(Arrays.mismatch(values, 0, block, expected, own, own + block))
                    .isEqualTo(-1);
        });
    }
}
