package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.collectives.internal.view.BaseKind;
import java.lang.invoke.MethodHandles;

/** The kernel template for elements of two 8-byte halves. */
final class PairKernel extends Kernel {
    private static final BaseKind LEFT = KernelSpecializer.constant(MethodHandles.lookup(), 0, BaseKind.class);
    private static final BaseKind RIGHT = KernelSpecializer.constant(MethodHandles.lookup(), 1, BaseKind.class);
    private static final BaseKind RESULT = KernelSpecializer.constant(MethodHandles.lookup(), 2, BaseKind.class);
    private static final Arithmetic.Pair ARITHMETIC =
            KernelSpecializer.constant(MethodHandles.lookup(), 3, Arithmetic.Pair.class);

    private static final boolean LEFT_IS_ARRAY = LEFT.isArray();
    private static final boolean RIGHT_IS_ARRAY = RIGHT.isArray();
    private static final boolean RESULT_IS_ARRAY = RESULT.isArray();

    @Override
    void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        for (int i = 0; i < bytes / Long.BYTES; i += 2) {
            long a0 = load(LEFT, LEFT_IS_ARRAY, left, leftOffset, i);
            long a1 = load(LEFT, LEFT_IS_ARRAY, left, leftOffset, i + 1);
            long b0 = load(RIGHT, RIGHT_IS_ARRAY, right, rightOffset, i);
            long b1 = load(RIGHT, RIGHT_IS_ARRAY, right, rightOffset, i + 1);
            store(result, resultOffset, i, ARITHMETIC.first().of(a0, a1, b0, b1));
            store(result, resultOffset, i + 1, ARITHMETIC.second().of(a0, a1, b0, b1));
        }
    }

    private static long load(BaseKind kind, boolean isArray, Object base, long offset, int half) {
        return isArray
                ? kind.get(base, (int) (offset / Long.BYTES) + half)
                : kind.segment(base).get(JAVA_LONG_UNALIGNED, offset + (long) half * Long.BYTES);
    }

    private static void store(Object base, long offset, int half, long bits) {
        if (RESULT_IS_ARRAY) {
            RESULT.set(base, (int) (offset / Long.BYTES) + half, bits);
        } else {
            RESULT.segment(base).set(JAVA_LONG_UNALIGNED, offset + (long) half * Long.BYTES, bits);
        }
    }
}
