package dev.collectives;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.plan.Operation;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks reductions on the values that are easy to get wrong. */
@Optimized
class ArithmeticTest {
    /** An array of this length fills whole vectors and leaves a scalar tail. */
    private static final int LENGTH = 37;

    private static final DataType MATRIX = DataType.of(MemoryLayout.sequenceLayout(4, JAVA_LONG));

    private static final ReduceOp MATRIX_PRODUCT = ReduceOp.associative("product", (left, right, result, count) -> {
        for (long at = 0; at < count * 32; at += 32) {
            long[] product = times(
                    left.asSlice(at, 32).toArray(JAVA_LONG),
                    right.asSlice(at, 32).toArray(JAVA_LONG));
            result.asSlice(at, 32).copyFrom(MemorySegment.ofArray(product));
        }
    });

    private static long[] times(long[] a, long[] b) {
        return new long[] {
            a[0] * b[0] + a[1] * b[2], a[0] * b[1] + a[1] * b[3], a[2] * b[0] + a[3] * b[2], a[2] * b[1] + a[3] * b[3]
        };
    }

    private static long[] matrixOf(int rank) {
        return new long[] {rank + 1, 1, 2L * rank, 3};
    }

    private static long[] productOfFirst(int ranks) {
        return IntStream.range(0, ranks)
                .mapToObj(ArithmeticTest::matrixOf)
                .reduce(ArithmeticTest::times)
                .orElseThrow();
    }

    private static TypedBuffer matrices(long[] values) {
        return TypedBuffer.of(values).as(MATRIX);
    }

    /** Reduces a value as doubles and as floats, and compares bits so that the sign of a zero counts. */
    private static void assertReduces(CollectiveTemplate collectives, double value, ReduceOp op, double expected) {
        double[] doubles = new double[LENGTH];
        float[] floats = new float[LENGTH];
        Arrays.fill(doubles, value);
        Arrays.fill(floats, (float) value);
        collectives.allReduce(doubles, op);
        collectives.allReduce(floats, op);
        for (int i = 0; i < LENGTH; i++) {
            assertThat(Double.doubleToLongBits(doubles[i])).isEqualTo(Double.doubleToLongBits(expected));
            assertThat(Float.floatToIntBits(floats[i])).isEqualTo(Float.floatToIntBits((float) expected));
        }
    }

    @Test
    void minAndMaxPropagateANanFromAnyRank() {
        ForcedAlgorithms.withEachAlgorithm(Operation.ALL_REDUCE, LinkMode.SHARED_MEMORY, 4, collectives -> {
            double[] values = {2, Double.NaN, 7, 9};
            for (int turn = 0; turn < 4; turn++) {
                assertReduces(collectives, values[(collectives.rank() + turn) % 4], ReduceOp.MIN, Double.NaN);
                assertReduces(collectives, values[(collectives.rank() + turn) % 4], ReduceOp.MAX, Double.NaN);
            }
        });
    }

    @Test
    void negativeZeroIsLessThanZero() {
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            for (int negative = 0; negative < 2; negative++) {
                double zero = collectives.rank() == negative ? -0.0 : 0.0;
                assertReduces(collectives, zero, ReduceOp.MIN, -0.0);
                assertReduces(collectives, zero, ReduceOp.MAX, 0.0);
            }
        });
    }

    @Test
    void unsignedValuesCompareWithoutASign() {
        LinkMode.SHARED_MEMORY.run(3, collectives -> {
            long[] values = new long[LENGTH];
            Arrays.fill(values, new long[] {5, Long.MIN_VALUE, -1}[collectives.rank()]);
            long[] result = new long[LENGTH];
            TypedBuffer in = TypedBuffer.of(values).as(DataType.UINT64);
            collectives.allReduce(in, TypedBuffer.of(result).as(DataType.UINT64), ReduceOp.MIN);
            assertThat(result).containsOnly(5);
            collectives.allReduce(in, TypedBuffer.of(result).as(DataType.UINT64), ReduceOp.MAX);
            assertThat(result).containsOnly(Long.parseUnsignedLong("18446744073709551615"));
        });
    }

    @Test
    void integersWrap() {
        assertThat(LinkMode.SHARED_MEMORY.call(
                        2, collectives -> collectives.allReduce(Integer.MAX_VALUE, ReduceOp.SUM)))
                .containsOnly(-2);
    }

    @Test
    void tiesGoToTheLowestIndex() {
        LinkMode.SHARED_MEMORY.run(4, collectives -> {
            int rank = collectives.rank();
            TypedBuffer in = TypedBuffer.of(new long[] {rank % 2, 10 - rank}).as(DataType.INT64_INDEXED);
            long[] result = new long[2];
            collectives.allReduce(in, TypedBuffer.of(result).as(DataType.INT64_INDEXED), ReduceOp.MIN_LOC);
            assertThat(result).containsExactly(0, 8);
            collectives.allReduce(in, TypedBuffer.of(result).as(DataType.INT64_INDEXED), ReduceOp.MAX_LOC);
            assertThat(result).containsExactly(1, 7);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"REDUCE", "ALL_REDUCE", "SCAN"})
    void anAssociativeOperatorSeesItsOperandsInRankOrder(Operation forced) {
        ForcedAlgorithms.withEachAlgorithm(forced, LinkMode.SHARED_MEMORY, 5, collectives -> {
            int rank = collectives.rank();
            TypedBuffer in = matrices(matrixOf(rank));
            for (int root = 0; root < 5; root++) {
                long[] reduced = new long[4];
                collectives.reduce(in, matrices(reduced), MATRIX_PRODUCT, root);
                assertThat(reduced).isEqualTo(rank == root ? productOfFirst(5) : new long[4]);
            }
            long[] result = new long[4];
            collectives.allReduce(in, matrices(result), MATRIX_PRODUCT);
            assertThat(result).isEqualTo(productOfFirst(5));
            collectives.scan(in, matrices(result), MATRIX_PRODUCT);
            assertThat(result).isEqualTo(productOfFirst(rank + 1));
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED_MEMORY", "TCP"})
    void anOrderedSumHasTheBitsOfALoopWhateverIsForced(LinkMode link) {
        ForcedAlgorithms.withEachAlgorithm(Operation.ALL_REDUCE, link, 5, collectives -> {
            for (int length : new int[] {1, 1_000_000}) {
                float[] values = new float[length];
                Arrays.fill(values, new float[] {1e8f, 1, -1e8f, 1, 1}[collectives.rank()]);
                collectives.allReduce(values, ReduceOp.SUM.ordered());
                float[] expected = new float[length];
                Arrays.fill(expected, 2);
                assertThat(Arrays.mismatch(values, expected)).isEqualTo(-1);
            }
        });
    }

    @Test
    void aReducerTakesRecordsThatAreNotPaddedToTheirAlignment() {
        DataType weighted = DataType.of(MemoryLayout.structLayout(JAVA_LONG, JAVA_INT));
        ReduceOp sumOfWeights = ReduceOp.commutative("weights", (left, right, result, count) -> {
            for (long at = 8; at < 12 * count; at += 12) {
                result.set(JAVA_INT, at, left.get(JAVA_INT, at) + right.get(JAVA_INT, at));
            }
        });
        LinkMode.SHARED_MEMORY.run(3, collectives -> {
            byte[] records = new byte[12 * LENGTH];
            ByteBuffer fields = ByteBuffer.wrap(records).order(ByteOrder.nativeOrder());
            IntStream.range(0, LENGTH).forEach(i -> fields.putInt(12 * i + 8, i));
            TypedBuffer buffer = TypedBuffer.of(records).as(weighted);
            collectives.allReduce(buffer, buffer, sumOfWeights);
            IntStream.range(0, LENGTH)
                    .forEach(i -> assertThat(fields.getInt(12 * i + 8)).isEqualTo(3 * i));
        });
    }
}
