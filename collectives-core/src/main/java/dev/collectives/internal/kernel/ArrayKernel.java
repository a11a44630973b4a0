package dev.collectives.internal.kernel;

import dev.collectives.internal.view.BaseKind;
import java.lang.invoke.MethodHandles;
import java.util.List;

/**
 * The kernel template for long runs of floats or doubles, for use without vectors. It copies the operands to two arrays,
 * piece by piece. A loop over those is quick even before the JIT has optimized it, whereas one over segments is then a
 * hundred times slower. Later the JIT vectorises it.
 */
final class ArrayKernel extends Kernel {
    private static final VectorOp OP = KernelSpecializer.constant(MethodHandles.lookup(), 3, VectorOp.class);
    private static final BaseKind KIND = OP.arrayKind();
    private static final int WIDTH = KIND.width();
    private static final int OPERATOR =
            List.of("ADD", "MUL", "DIV", "MIN", "MAX").indexOf(OP.operator());

    private static final Copier LEFT =
            Copier.between(KernelSpecializer.constant(MethodHandles.lookup(), 0, BaseKind.class), KIND);
    private static final Copier RIGHT =
            Copier.between(KernelSpecializer.constant(MethodHandles.lookup(), 1, BaseKind.class), KIND);
    private static final Copier RESULT =
            Copier.between(KIND, KernelSpecializer.constant(MethodHandles.lookup(), 2, BaseKind.class));

    @Override
    void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        WorkArrays work = WorkArrays.ofThisThread();
        Object a = KIND == BaseKind.DOUBLES ? work.doubles : work.floats;
        Object b = KIND == BaseKind.DOUBLES ? work.moreDoubles : work.moreFloats;
        for (int done = 0; done < bytes; done += WorkArrays.BYTES) {
            int piece = Math.min(WorkArrays.BYTES, bytes - done);
            LEFT.copyResolved(left, leftOffset + done, a, 0, piece);
            RIGHT.copyResolved(right, rightOffset + done, b, 0, piece);
            if (KIND == BaseKind.DOUBLES) {
                combine(work.doubles, work.moreDoubles, piece / WIDTH);
            } else {
                combine(work.floats, work.moreFloats, piece / WIDTH);
            }
            RESULT.copyResolved(a, 0, result, resultOffset + done, piece);
        }
    }

    private static void combine(double[] a, double[] b, int count) {
        for (int i = 0; i < count; i++) {
            a[i] = switch (OPERATOR) {
                case 0 -> a[i] + b[i];
                case 1 -> a[i] * b[i];
                case 2 -> a[i] / b[i];
                case 3 -> Math.min(a[i], b[i]);
                default -> Math.max(a[i], b[i]);
            };
        }
    }

    private static void combine(float[] a, float[] b, int count) {
        for (int i = 0; i < count; i++) {
            a[i] = switch (OPERATOR) {
                case 0 -> a[i] + b[i];
                case 1 -> a[i] * b[i];
                case 2 -> a[i] / b[i];
                case 3 -> Math.min(a[i], b[i]);
                default -> Math.max(a[i], b[i]);
            };
        }
    }
}
