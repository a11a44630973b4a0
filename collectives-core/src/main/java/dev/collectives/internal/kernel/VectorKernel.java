package dev.collectives.internal.kernel;

import dev.collectives.internal.view.BaseKind;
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

/** The kernel template for whole vectors. The length must be a multiple of {@link KernelTable#MAX_VECTOR_BYTES} bytes. */
final class VectorKernel extends Kernel {
    private static final BaseKind LEFT = KernelSpecializer.constant(MethodHandles.lookup(), 0, BaseKind.class);
    private static final BaseKind RIGHT = KernelSpecializer.constant(MethodHandles.lookup(), 1, BaseKind.class);
    private static final BaseKind RESULT = KernelSpecializer.constant(MethodHandles.lookup(), 2, BaseKind.class);
    private static final Arithmetic.VectorOp VECTOR_OP =
            KernelSpecializer.constant(MethodHandles.lookup(), 3, Arithmetic.VectorOp.class);
    private static final VectorSpecies<Object> SPECIES = species();
    private static final VectorOperators.Binary OPERATOR = operator();
    private static final int VECTOR_BYTES = SPECIES.vectorByteSize();
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();
    private static final int ELEMENT_BYTES = SPECIES.elementSize() / Byte.SIZE;

    /**
     * The kind of array that has the vectors' element type, which is accessed without a segment. If the JIT compiles a
     * kernel after only a few long calls, it does not optimize a heap segment away, and the loop stays slow.
     */
    private static final BaseKind ARRAY_KIND = BaseKind.ofArray(Array.newInstance(VECTOR_OP.type(), 0));

    @Override
    void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        long inArrays = (LEFT == ARRAY_KIND ? leftOffset : 0)
                | (RIGHT == ARRAY_KIND ? rightOffset : 0)
                | (RESULT == ARRAY_KIND ? resultOffset : 0);
        if (inArrays % ELEMENT_BYTES != 0) {
            applyUnaligned(left, leftOffset, right, rightOffset, result, resultOffset, bytes);
            return;
        }
        for (int i = 0; i < bytes / ELEMENT_BYTES; i += VECTOR_BYTES / ELEMENT_BYTES) {
            store(
                    load(LEFT, left, leftOffset, i).lanewise(OPERATOR, load(RIGHT, right, rightOffset, i)),
                    result,
                    resultOffset,
                    i);
        }
    }

    /** Handles a view that starts in the middle of an array's element. */
    private static void applyUnaligned(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        MemorySegment a = LEFT.segment(left);
        MemorySegment b = RIGHT.segment(right);
        MemorySegment c = RESULT.segment(result);
        for (int i = 0; i < bytes; i += VECTOR_BYTES) {
            Vector<Object> x = SPECIES.fromMemorySegment(a, leftOffset + i, ORDER);
            Vector<Object> y = SPECIES.fromMemorySegment(b, rightOffset + i, ORDER);
            x.lanewise(OPERATOR, y).intoMemorySegment(c, resultOffset + i, ORDER);
        }
    }

    private static Vector<Object> load(BaseKind kind, Object base, long offset, int index) {
        return kind == ARRAY_KIND
                ? SPECIES.fromArray(base, (int) (offset / ELEMENT_BYTES) + index)
                : SPECIES.fromMemorySegment(kind.segment(base), offset + (long) index * ELEMENT_BYTES, ORDER);
    }

    private static void store(Vector<?> value, Object base, long offset, int index) {
        int at = (int) (offset / ELEMENT_BYTES) + index;
        if (RESULT != ARRAY_KIND) {
            value.intoMemorySegment(RESULT.segment(base), offset + (long) index * ELEMENT_BYTES, ORDER);
        } else if (ARRAY_KIND == BaseKind.DOUBLES) {
            ((DoubleVector) value).intoArray((double[]) base, at);
        } else if (ARRAY_KIND == BaseKind.FLOATS) {
            ((FloatVector) value).intoArray((float[]) base, at);
        } else if (ARRAY_KIND == BaseKind.LONGS) {
            ((LongVector) value).intoArray((long[]) base, at);
        } else if (ARRAY_KIND == BaseKind.INTS) {
            ((IntVector) value).intoArray((int[]) base, at);
        } else if (ARRAY_KIND == BaseKind.SHORTS) {
            ((ShortVector) value).intoArray((short[]) base, at);
        } else {
            ((ByteVector) value).intoArray((byte[]) base, at);
        }
    }

    @SuppressWarnings("unchecked") // The element type is known only to each copy of the template.
    private static VectorSpecies<Object> species() {
        int bits = Math.min(VectorShape.preferredShape().vectorBitSize(), KernelTable.MAX_VECTOR_BYTES * Byte.SIZE);
        return (VectorSpecies<Object>) VectorSpecies.of(VECTOR_OP.type(), VectorShape.forBitSize(bits));
    }

    private static VectorOperators.Binary operator() {
        try {
            return (VectorOperators.Binary)
                    VectorOperators.class.getField(VECTOR_OP.operator()).get(null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The Vector API has no " + VECTOR_OP.operator(), e);
        }
    }
}
