package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.function.LongBinaryOperator;

/** The kernel template that handles elements of up to 8 bytes, one at a time. */
final class ScalarKernel extends Kernel {
    private static final BaseKind LEFT = KernelSpecializer.constant(MethodHandles.lookup(), 0, BaseKind.class);
    private static final BaseKind RIGHT = KernelSpecializer.constant(MethodHandles.lookup(), 1, BaseKind.class);
    private static final BaseKind RESULT = KernelSpecializer.constant(MethodHandles.lookup(), 2, BaseKind.class);
    private static final Arithmetic.Scalar ARITHMETIC =
            KernelSpecializer.constant(MethodHandles.lookup(), 3, Arithmetic.Scalar.class);
    private static final LongBinaryOperator OPERATOR = ARITHMETIC.operator();
    private static final int WIDTH = ARITHMETIC.width();

    /** The bytes of an array's value. They are half the width in an array of floats that holds complex numbers. */
    private static final int ARRAY_WIDTH = Math.max(Math.max(1, LEFT.width()), Math.max(RIGHT.width(), RESULT.width()));

    private static final int VALUES = Math.max(1, WIDTH / ARRAY_WIDTH);
    private static final boolean LEFT_IS_ARRAY = LEFT.isArray();
    private static final boolean RIGHT_IS_ARRAY = RIGHT.isArray();
    private static final boolean RESULT_IS_ARRAY = RESULT.isArray();

    @Override
    void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        for (int i = 0; i < bytes / WIDTH; i++) {
            long at = (long) i * WIDTH;
            long a = LEFT_IS_ARRAY ? get(LEFT, left, index(leftOffset, i)) : load(LEFT.segment(left), leftOffset + at);
            long b = RIGHT_IS_ARRAY
                    ? get(RIGHT, right, index(rightOffset, i))
                    : load(RIGHT.segment(right), rightOffset + at);
            long c = OPERATOR.applyAsLong(a, b);
            if (RESULT_IS_ARRAY) {
                set(result, index(resultOffset, i), c);
            } else {
                store(RESULT.segment(result), resultOffset + at, c);
            }
        }
    }

    private static int index(long offset, int element) {
        return (int) (offset / ARRAY_WIDTH) + element * VALUES;
    }

    private static long get(BaseKind kind, Object array, int index) {
        long first = kind.get(array, index);
        return VALUES == 1 ? first : (first & 0xFFFF_FFFFL) | (kind.get(array, index + 1) << Integer.SIZE);
    }

    private static void set(Object array, int index, long bits) {
        RESULT.set(array, index, bits);
        if (VALUES > 1) {
            RESULT.set(array, index + 1, bits >> Integer.SIZE);
        }
    }

    private static long load(MemorySegment from, long offset) {
        return switch (WIDTH) {
            case 1 -> from.get(JAVA_BYTE, offset);
            case 2 -> from.get(JAVA_SHORT_UNALIGNED, offset);
            case 4 -> from.get(JAVA_INT_UNALIGNED, offset);
            default -> from.get(JAVA_LONG_UNALIGNED, offset);
        };
    }

    private static void store(MemorySegment to, long offset, long bits) {
        switch (WIDTH) {
            case 1 -> to.set(JAVA_BYTE, offset, (byte) bits);
            case 2 -> to.set(JAVA_SHORT_UNALIGNED, offset, (short) bits);
            case 4 -> to.set(JAVA_INT_UNALIGNED, offset, (int) bits);
            default -> to.set(JAVA_LONG_UNALIGNED, offset, bits);
        }
    }
}
