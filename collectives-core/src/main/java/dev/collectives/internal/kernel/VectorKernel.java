package dev.collectives.internal.kernel;

import dev.collectives.internal.view.Carrier;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.nio.ByteOrder;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** The kernel template for whole vectors. The length must be a multiple of {@link Kernels#WIDEST_VECTOR} bytes. */
final class VectorKernel extends Kernel {
    private static final Carrier LEFT = Templates.constant(MethodHandles.lookup(), 0, Carrier.class);
    private static final Carrier RIGHT = Templates.constant(MethodHandles.lookup(), 1, Carrier.class);
    private static final Carrier RESULT = Templates.constant(MethodHandles.lookup(), 2, Carrier.class);
    private static final Arithmetic.Lanes LANES = Templates.constant(MethodHandles.lookup(), 3, Arithmetic.Lanes.class);
    private static final VectorSpecies<Object> SPECIES = species();
    private static final VectorOperators.Binary OPERATOR = operator();
    private static final int WIDTH = SPECIES.vectorByteSize();
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();
    private static final int ELEMENT = SPECIES.elementSize() / Byte.SIZE;

    /**
     * The kind of array that has the vectors' element type, which is accessed without a segment. If the JIT compiles a
     * kernel after only a few long calls, it does not optimize a heap segment away, and the loop stays slow.
     */
    private static final Carrier OWN = Carrier.ofArray(Array.newInstance(LANES.type(), 0));

    @Override
    void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        long inArrays =
                (LEFT == OWN ? leftOffset : 0) | (RIGHT == OWN ? rightOffset : 0) | (RESULT == OWN ? resultOffset : 0);
        if (inArrays % ELEMENT != 0) {
            applyAskew(left, leftOffset, right, rightOffset, result, resultOffset, bytes);
            return;
        }
        for (int i = 0; i < bytes / ELEMENT; i += WIDTH / ELEMENT) {
            store(
                    load(LEFT, left, leftOffset, i).lanewise(OPERATOR, load(RIGHT, right, rightOffset, i)),
                    result,
                    resultOffset,
                    i);
        }
    }

    /** Handles a view that starts in the middle of an array's element. */
    private static void applyAskew(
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

    private static Vector<Object> load(Carrier carrier, Object base, long offset, int index) {
        return carrier == OWN
                ? SPECIES.fromArray(base, (int) (offset / ELEMENT) + index)
                : SPECIES.fromMemorySegment(carrier.segment(base), offset + (long) index * ELEMENT, ORDER);
    }

    private static void store(Vector<?> value, Object base, long offset, int index) {
        int at = (int) (offset / ELEMENT) + index;
        if (RESULT != OWN) {
            value.intoMemorySegment(RESULT.segment(base), offset + (long) index * ELEMENT, ORDER);
        } else if (OWN == Carrier.DOUBLES) {
            ((DoubleVector) value).intoArray((double[]) base, at);
        } else if (OWN == Carrier.FLOATS) {
            ((FloatVector) value).intoArray((float[]) base, at);
        } else if (OWN == Carrier.LONGS) {
            ((LongVector) value).intoArray((long[]) base, at);
        } else if (OWN == Carrier.INTS) {
            ((IntVector) value).intoArray((int[]) base, at);
        } else if (OWN == Carrier.SHORTS) {
            ((ShortVector) value).intoArray((short[]) base, at);
        } else {
            ((ByteVector) value).intoArray((byte[]) base, at);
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
