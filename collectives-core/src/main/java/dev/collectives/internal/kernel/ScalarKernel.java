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

    @Override
    void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        MemorySegment a = LEFT.segment(left);
        MemorySegment b = RIGHT.segment(right);
        MemorySegment c = RESULT.segment(result);
        for (int i = 0; i < bytes; i += WIDTH) {
            store(c, resultOffset + i, OPERATOR.applyAsLong(load(a, leftOffset + i), load(b, rightOffset + i)));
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
