package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.collectives.internal.view.BaseKind;
import java.lang.invoke.MethodHandles;
import java.util.List;

/**
 * The kernel template for {@code FLOAT16}. The Vector API cannot convert that, but the JIT vectorises a plain loop that
 * does. It needs proof that the loop's stores miss its loads, so the results pass through an array of floats.
 */
final class HalfKernel extends Kernel {
    private static final BaseKind LEFT = KernelSpecializer.constant(MethodHandles.lookup(), 0, BaseKind.class);
    private static final BaseKind RIGHT = KernelSpecializer.constant(MethodHandles.lookup(), 1, BaseKind.class);
    private static final BaseKind RESULT = KernelSpecializer.constant(MethodHandles.lookup(), 2, BaseKind.class);
    private static final int OPERATOR = List.of("ADD", "MUL", "DIV", "MIN", "MAX")
            .indexOf(KernelSpecializer.constant(MethodHandles.lookup(), 3, VectorOp.class)
                    .operator());

    private static final int BATCH = WorkArrays.BYTES / Float.BYTES;

    @Override
    void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        float[] floats = WorkArrays.ofThisThread().floats;
        for (int done = 0; done < bytes; done += BATCH * Short.BYTES) {
            int count = Math.min(BATCH, (bytes - done) / Short.BYTES);
            combine(left, leftOffset + done, right, rightOffset + done, floats, count);
            round(floats, result, resultOffset + done, count);
        }
    }

    private static void combine(
            Object left, long leftOffset, Object right, long rightOffset, float[] floats, int count) {
        for (int i = 0; i < count; i++) {
            float a = Float.float16ToFloat(load(LEFT, left, leftOffset, i));
            float b = Float.float16ToFloat(load(RIGHT, right, rightOffset, i));
            floats[i] = switch (OPERATOR) {
                case 0 -> a + b;
                case 1 -> a * b;
                case 2 -> a / b;
                case 3 -> Math.min(a, b);
                default -> Math.max(a, b);
            };
        }
    }

    private static void round(float[] floats, Object result, long offset, int count) {
        for (int i = 0; i < count; i++) {
            short half = Float.floatToFloat16(floats[i]);
            if (RESULT == BaseKind.SHORTS) {
                ((short[]) result)[(int) (offset / Short.BYTES) + i] = half;
            } else {
                RESULT.segment(result).set(JAVA_SHORT_UNALIGNED, offset + (long) i * Short.BYTES, half);
            }
        }
    }

    private static short load(BaseKind kind, Object base, long offset, int index) {
        return kind == BaseKind.SHORTS
                ? ((short[]) base)[(int) (offset / Short.BYTES) + index]
                : kind.segment(base).get(JAVA_SHORT_UNALIGNED, offset + (long) index * Short.BYTES);
    }
}
