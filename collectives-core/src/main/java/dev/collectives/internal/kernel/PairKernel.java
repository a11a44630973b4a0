package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** The kernel template for elements of two 8-byte halves. */
final class PairKernel extends Kernel {
    private static final BaseKind LEFT = KernelSpecializer.constant(MethodHandles.lookup(), 0, BaseKind.class);
    private static final BaseKind RIGHT = KernelSpecializer.constant(MethodHandles.lookup(), 1, BaseKind.class);
    private static final BaseKind RESULT = KernelSpecializer.constant(MethodHandles.lookup(), 2, BaseKind.class);
    private static final Arithmetic.Pair ARITHMETIC =
            KernelSpecializer.constant(MethodHandles.lookup(), 3, Arithmetic.Pair.class);

    @Override
    void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        MemorySegment a = LEFT.segment(left);
        MemorySegment b = RIGHT.segment(right);
        MemorySegment c = RESULT.segment(result);
        for (int i = 0; i < bytes; i += 16) {
            long a0 = a.get(JAVA_LONG_UNALIGNED, leftOffset + i);
            long a1 = a.get(JAVA_LONG_UNALIGNED, leftOffset + i + 8);
            long b0 = b.get(JAVA_LONG_UNALIGNED, rightOffset + i);
            long b1 = b.get(JAVA_LONG_UNALIGNED, rightOffset + i + 8);
            c.set(JAVA_LONG_UNALIGNED, resultOffset + i, ARITHMETIC.first().of(a0, a1, b0, b1));
            c.set(JAVA_LONG_UNALIGNED, resultOffset + i + 8, ARITHMETIC.second().of(a0, a1, b0, b1));
        }
    }
}
