package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A JVM without the Vector API must get the same bits as one with it. */
class KernelTableTest {
    private static final int BYTES = 80 * KernelTable.MAX_VECTOR_BYTES + 48;
    private static final List<DataType> FLOATING =
            List.of(DataType.FLOAT16, DataType.BFLOAT16, DataType.FLOAT32, DataType.FLOAT64);
    private static final double[] SPECIAL = {
        0.0,
        -0.0,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.MIN_VALUE,
        Float.MIN_VALUE,
        Float.MAX_VALUE,
        1,
        -3
    };

    /** Every built-in operator has vectors, except those on indexed types. */
    static Stream<Arguments> vectorized() {
        return Stream.concat(
                constantsOf(DataType.class)
                        .filter(type -> !type.toString().endsWith("INDEXED"))
                        .flatMap(type -> constantsOf(ReduceOp.class)
                                .filter(op -> !op.equals(ReduceOp.AVG))
                                .flatMap(op -> Arithmetic.of(type, op).stream()
                                        .map(arithmetic -> Arguments.argumentSet(op + " " + type, type, arithmetic)))),
                FLOATING.stream()
                        .map(type -> Arguments.argumentSet(
                                "division " + type, type, FloatFormat.of(type).division())));
    }

    @ParameterizedTest
    @MethodSource("vectorized")
    void vectorsAndAPlainLoopGiveTheSameBits(DataType type, Arithmetic arithmetic) {
        VectorOp vectorOp = arithmetic.vectorOp();
        KernelTable vectors = new KernelTable(arithmetic, vectorOp);
        KernelTable plain = new KernelTable(arithmetic, null);
        FloatFormat format = type.toString().matches(".*(FLOAT|COMPLEX).*") ? FloatFormat.of(type) : null;
        SplittableRandom random = new SplittableRandom(5);
        for (int trial = 0; trial < 20; trial++) {
            // Native operands start at offset 1, so that nothing is aligned.
            BaseKind kind =
                    List.of(vectorOp.arrayKind(), BaseKind.RAW, BaseKind.NATIVE).get(trial % 3);
            Operand left = Operand.of(kind, vectorOp).randomized(format, random);
            Operand right = Operand.of(BaseKind.RAW, vectorOp).randomized(format, random);
            Operand actual = Operand.of(kind, vectorOp);
            Operand expected = Operand.of(kind, vectorOp);

            Promotion<Kernel> vectorLoop = vectors.of(kind, BaseKind.RAW, kind).vectors;
            assertThat(vectorLoop != null).isEqualTo(kind == BaseKind.RAW || vectorOp.takesUserMemory());
            if (vectorLoop != null && trial < 3) {
                vectorLoop.force();
            }
            actual.set(vectors, left, right);
            expected.set(plain, left, right);

            assertThat(actual.values(format)).isEqualTo(expected.values(format));
        }
    }

    @Test
    void aPlainLoopTakesAComplexNumberFromTwoValuesOfAnArray() {
        float[] values = {1, 2, 3, 4};
        MemorySegment right = MemorySegment.ofArray(new float[] {5, 6, 7, 8});

        new KernelTable(Arithmetic.of(DataType.COMPLEX64, ReduceOp.PROD).orElseThrow())
                .of(BaseKind.FLOATS, BaseKind.OPAQUE, BaseKind.FLOATS)
                .apply(values, 0, right, 0, values, 0, 16);

        assertThat(values).containsExactly(-7, 16, -11, 52);
    }

    private record Operand(BaseKind kind, Object base, long offset) {
        static Operand of(BaseKind kind, VectorOp op) {
            if (kind.isArray()) {
                return new Operand(kind, Array.newInstance(op.type(), BYTES + 24), 24);
            }
            MemorySegment memory = Arena.ofAuto().allocate(BYTES + 1, Long.BYTES);
            return new Operand(kind, memory, kind == BaseKind.RAW ? memory.address() + 1 : 1);
        }

        MemorySegment bytes() {
            return (kind == BaseKind.RAW
                    ? ((MemorySegment) base).asSlice(1)
                    : kind.segment(base).asSlice(offset, BYTES));
        }

        /** Half of all floating values are special, and many integers are 0. */
        Operand randomized(FloatFormat format, SplittableRandom random) {
            MemorySegment bytes = bytes();
            int width = format == null ? Long.BYTES : format.width();
            for (int at = 0; at < BYTES; at += width) {
                long special = format == null ? 0 : format.encode(SPECIAL[random.nextInt(SPECIAL.length)]);
                long[] bits = {random.nextBoolean() ? special : random.nextLong()};
                MemorySegment.copy(MemorySegment.ofArray(bits), 0, bytes, at, width);
            }
            return this;
        }

        void set(KernelTable kernels, Operand left, Operand right) {
            kernels.of(left.kind, right.kind, kind)
                    .apply(left.base, left.offset, right.base, right.offset, base, offset, BYTES);
        }

        /** Returns an array that compares by bits, apart from the payloads of NaNs. */
        Object values(FloatFormat format) {
            MemorySegment bytes = bytes();
            if (format == null) {
                return bytes.toArray(JAVA_BYTE);
            }
            return LongStream.range(0, BYTES / format.width())
                    .map(index -> {
                        long[] bits = new long[1];
                        MemorySegment.copy(
                                bytes, index * format.width(), MemorySegment.ofArray(bits), 0, format.width());
                        return Double.doubleToLongBits(format.decode(bits[0]));
                    })
                    .toArray();
        }
    }

    private static <T> Stream<T> constantsOf(Class<T> type) {
        return Stream.of(type.getFields())
                .filter(field -> field.getType() == type)
                .map(field -> type.cast(valueOf(field)));
    }

    private static Object valueOf(Field field) {
        try {
            return field.get(null);
        } catch (IllegalAccessException e) {
            throw new LinkageError(field.toString(), e);
        }
    }
}
