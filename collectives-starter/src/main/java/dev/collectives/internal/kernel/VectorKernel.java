package dev.collectives.internal.kernel;

import dev.collectives.internal.view.Carrier;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** The template for whole vectors. It is given a multiple of {@link Kernels#WIDEST_VECTOR} bytes. */
final class VectorKernel extends Kernel {
    private static final Carrier LEFT = Templates.constant(MethodHandles.lookup(), 0, Carrier.class);
    private static final Carrier RIGHT = Templates.constant(MethodHandles.lookup(), 1, Carrier.class);
    private static final Carrier RESULT = Templates.constant(MethodHandles.lookup(), 2, Carrier.class);
    private static final Arithmetic.Lanes LANES = Templates.constant(MethodHandles.lookup(), 3, Arithmetic.Lanes.class);
    private static final VectorSpecies<Object> SPECIES = species();
    private static final VectorOperators.Binary OPERATOR = operator();
    private static final int WIDTH = SPECIES.vectorByteSize();
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();

    @Override
    void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        MemorySegment a = LEFT.segment(left);
        MemorySegment b = RIGHT.segment(right);
        MemorySegment c = RESULT.segment(result);
        for (int i = 0; i < bytes; i += WIDTH) {
            Vector<Object> x = SPECIES.fromMemorySegment(a, leftOffset + i, ORDER);
            Vector<Object> y = SPECIES.fromMemorySegment(b, rightOffset + i, ORDER);
            x.lanewise(OPERATOR, y).intoMemorySegment(c, resultOffset + i, ORDER);
        }
    }

    @SuppressWarnings("unchecked") // The element type is known only to each copy of the template.
    private static VectorSpecies<Object> species() {
        int bits = Math.min(VectorShape.preferredShape().vectorBitSize(), Kernels.WIDEST_VECTOR * Byte.SIZE);
        return (VectorSpecies<Object>) VectorSpecies.of(LANES.type(), VectorShape.forBitSize(bits));
    }

    private static VectorOperators.Binary operator() {
        try {
            return (VectorOperators.Binary)
                    VectorOperators.class.getField(LANES.operator()).get(null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The Vector API has no " + LANES.operator(), e);
        }
    }
}
