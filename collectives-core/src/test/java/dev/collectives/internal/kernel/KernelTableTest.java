package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A JVM without the Vector API must get the same bits as one with it. */
class KernelTableTest {
    private static final int BYTES = 16 * KernelTable.MAX_VECTOR_BYTES + 48;

    private static final double[] SPECIAL = {
        0.0,
        -0.0,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.MIN_VALUE,
        Float.MIN_VALUE,
        Float.MAX_VALUE
    };

    static Stream<Arguments> vectorized() {
        List<DataType> floating = List.of(DataType.FLOAT32, DataType.FLOAT64);
        List<DataType> integers = List.of(
                DataType.INT8,
                DataType.INT16,
                DataType.INT32,
                DataType.INT64,
                DataType.UINT8,
                DataType.UINT16,
                DataType.UINT32,
                DataType.UINT64);
        List<ReduceOp> operators = List.of(
                ReduceOp.SUM, ReduceOp.PROD, ReduceOp.MIN, ReduceOp.MAX, ReduceOp.BAND, ReduceOp.BOR, ReduceOp.BXOR);
        return Stream.concat(
                Stream.concat(floating.stream(), integers.stream())
                        .flatMap(type -> operators.stream()
                                .flatMap(op -> Arithmetic.of(type, op).stream()
                                        .map(arithmetic -> Arguments.argumentSet(op + " " + type, type, arithmetic)))),
                floating.stream()
                        .map(type -> Arguments.argumentSet(
                                "division " + type, type, FloatFormat.of(type).division())));
    }

    /**
     * Returns random bits that start at offset 1, so that nothing is aligned. Half of all floating values are special.
     */
    private static byte[] operand(DataType type, SplittableRandom random) {
        byte[] bytes = new byte[1 + BYTES];
        random.nextBytes(bytes);
        ByteBuffer values = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        for (int at = 1; at < bytes.length; at += (int) type.byteSize()) {
            double special = SPECIAL[random.nextInt(SPECIAL.length)];
            if (type.equals(DataType.FLOAT32) && random.nextBoolean()) {
                values.putFloat(at, (float) special);
            } else if (type.equals(DataType.FLOAT64) && random.nextBoolean()) {
                values.putDouble(at, special);
            }
        }
        return bytes;
    }

    /** Returns the result as an array that compares by bits, apart from NaN payloads. */
    private static Object apply(KernelTable kernels, DataType type, byte[] left, byte[] right) {
        MemorySegment result = MemorySegment.ofArray(new long[BYTES / Long.BYTES]);
        kernels.apply(
                KernelTable.combination(BaseKind.BYTES, BaseKind.BYTES, BaseKind.LONGS),
                left,
                1,
                right,
                1,
                result.heapBase().orElseThrow(),
                0,
                BYTES);
        return type.equals(DataType.FLOAT32)
                ? result.toArray(JAVA_FLOAT)
                : type.equals(DataType.FLOAT64) ? result.toArray(JAVA_DOUBLE) : result.toArray(JAVA_BYTE);
    }

    @ParameterizedTest
    @MethodSource("vectorized")
    void vectorsAndAPlainLoopGiveTheSameBits(DataType type, Arithmetic.Scalar arithmetic) {
        assertThat(arithmetic.vectorOp()).isNotNull();
        KernelTable vectors = new KernelTable(arithmetic, true);
        KernelTable plain = new KernelTable(arithmetic, false);
        SplittableRandom random = new SplittableRandom(5);
        for (int trial = 0; trial < 200; trial++) {
            byte[] left = operand(type, random);
            byte[] right = operand(type, random);
            assertThat(apply(vectors, type, left, right)).isEqualTo(apply(plain, type, left, right));
        }
    }
}
