package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** Describes what a built-in operator does to the bits of one type. */
public sealed interface Arithmetic {

    /** Fills memory with the operator's identity. The memory holds a whole number of elements. */
    void fillWithIdentity(MemorySegment target);

    /** Returns the same operation on vectors, or null if there is none. */
    @Nullable
    VectorOp vectorOp();

    /** Arithmetic on values of up to 8 bytes, which are passed sign-extended. */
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
    record Pair(
            HalfOperator first,
            HalfOperator second,
            long identityFirst,
            long identitySecond,
            @Nullable VectorOp vectorOp)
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

    /** Returns the arithmetic, or empty if the operator is not defined on the type. For {@code AVG} it is the sum. */
    static Optional<Arithmetic> of(DataType type, ReduceOp op) {
        String name = op.name();
        if (isOneOf(type, DataType.INT8, DataType.INT16, DataType.INT32, DataType.INT64)) {
            return Optional.ofNullable(IntegerArithmetic.of(type, name, true));
        }
        if (isOneOf(type, DataType.UINT8, DataType.UINT16, DataType.UINT32, DataType.UINT64)) {
            return Optional.ofNullable(IntegerArithmetic.of(type, name, false));
        }
        if (isOneOf(type, DataType.FLOAT16, DataType.BFLOAT16, DataType.FLOAT32, DataType.FLOAT64)) {
            return Optional.ofNullable(FloatFormat.of(type).arithmetic(name));
        }
        if (isOneOf(type, DataType.COMPLEX64, DataType.COMPLEX128)) {
            return Optional.ofNullable(PairArithmetic.complex(FloatFormat.of(type), name));
        }
        if (isOneOf(type, DataType.FLOAT64_INDEXED, DataType.INT64_INDEXED)) {
            return Optional.ofNullable(PairArithmetic.indexed(name, type.equals(DataType.FLOAT64_INDEXED)));
        }
        return Optional.empty();
    }

    private static boolean isOneOf(DataType type, DataType... candidates) {
        return List.of(candidates).contains(type);
    }
}
