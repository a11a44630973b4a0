package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** Describes what a built-in operator does to the bits of one type. */
public sealed interface Arithmetic {

    /** Fills memory with the operator's identity. The memory holds a whole number of elements. */
    void fillWithIdentity(MemorySegment target);

    /**
     * Arithmetic on values of up to 8 bytes, which are passed sign-extended.
     *
     * @param vectorOp the same operation in the Vector API, if it has one
     */
    record Scalar(
            int width,
            LongBinaryOperator operator,
            long identity,
            @Nullable VectorOp vectorOp) implements Arithmetic {

        /** Fills memory with one value of this width. */
        public void fill(MemorySegment target, long bits) {
            for (long at = 0; at < target.byteSize(); at += width) {
                switch (width) {
                    case 1 -> target.set(JAVA_BYTE, at, (byte) bits);
                    case 2 -> target.set(JAVA_SHORT_UNALIGNED, at, (short) bits);
                    case 4 -> target.set(JAVA_INT_UNALIGNED, at, (int) bits);
                    default -> target.set(JAVA_LONG_UNALIGNED, at, bits);
                }
            }
        }

        @Override
        public void fillWithIdentity(MemorySegment target) {
            fill(target, identity);
        }
    }

    /** Arithmetic on values that consist of two 8-byte halves. */
    record Pair(HalfOperator first, HalfOperator second, long identityFirst, long identitySecond)
            implements Arithmetic {

        @Override
        public void fillWithIdentity(MemorySegment target) {
            for (long at = 0; at < target.byteSize(); at += 16) {
                target.set(JAVA_LONG_UNALIGNED, at, identityFirst);
                target.set(JAVA_LONG_UNALIGNED, at + 8, identitySecond);
            }
        }
    }

    /** Computes one half of the result from both halves of both operands. */
    @FunctionalInterface
    interface HalfOperator {
        long of(long leftFirst, long leftSecond, long rightFirst, long rightSecond);
    }

    /**
     * An element type and a field of {@code VectorOperators}. The field is given by name, because its module may be
     * absent.
     */
    record VectorOp(Class<?> type, String operator) {}

    /** Returns the arithmetic, or empty if the operator is not defined on the type. For {@code AVG} it is the sum. */
    static Optional<Arithmetic> of(DataType type, ReduceOp op) {
        String name = op.name();
        return Optional.ofNullable(
                switch (type.toString()) {
                    case "INT8", "INT16", "INT32", "INT64" -> IntegerArithmetic.of(type, name, true);
                    case "UINT8", "UINT16", "UINT32", "UINT64" -> IntegerArithmetic.of(type, name, false);
                    case "FLOAT16", "BFLOAT16", "FLOAT32", "FLOAT64" ->
                        FloatFormat.of(type).arithmetic(name);
                    case "COMPLEX64", "COMPLEX128" -> PairArithmetic.complex(FloatFormat.of(type), name);
                    case "FLOAT64_INDEXED" -> PairArithmetic.indexed(name, true);
                    case "INT64_INDEXED" -> PairArithmetic.indexed(name, false);
                    default -> null;
                });
    }
}
