package dev.collectives.internal.kernel;

import static dev.collectives.internal.view.BaseKind.RAW;

import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;

/** The kernel template that multiplies complex numbers, by address: (a, b)(c, d) = (a, a)(c, d) + (-b, b)(d, c). */
final class ComplexProductKernel extends Kernel {
    @SuppressWarnings("unchecked") // The element type is known only to each copy of the template.
    private static final VectorSpecies<Object> SPECIES = (VectorSpecies<Object>)
            Vectors.species(KernelSpecializer.constant(MethodHandles.lookup(), 3, VectorOp.class)
                    .type());

    private static final int VECTOR_BYTES = SPECIES.vectorByteSize();
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();
    private static final VectorShuffle<Object> REALS = SPECIES.shuffleFromOp(lane -> lane & ~1);
    private static final VectorShuffle<Object> IMAGINARIES = SPECIES.shuffleFromOp(lane -> lane | 1);
    private static final VectorShuffle<Object> SWAPPED = SPECIES.shuffleFromOp(lane -> lane ^ 1);
    private static final Vector<Object> SIGNS = SPECIES.broadcast(-1).blend(1, SPECIES.loadMask(oddLanes(), 0));

    @Override
    void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        for (int i = 0; i < bytes; i += VECTOR_BYTES) {
            Vector<Object> x = SPECIES.fromMemorySegment(RAW.segment(left), leftOffset + i, ORDER);
            Vector<Object> y = SPECIES.fromMemorySegment(RAW.segment(right), rightOffset + i, ORDER);
            x.rearrange(REALS)
                    .mul(y)
                    .add(x.rearrange(IMAGINARIES).mul(SIGNS).mul(y.rearrange(SWAPPED)))
                    .intoMemorySegment(RAW.segment(result), resultOffset + i, ORDER);
        }
    }

    private static boolean[] oddLanes() {
        boolean[] odd = new boolean[SPECIES.length()];
        for (int lane = 1; lane < odd.length; lane += 2) {
            odd[lane] = true;
        }
        return odd;
    }
}
