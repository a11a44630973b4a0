package dev.collectives.internal.kernel;

import dev.collectives.internal.view.BaseKind;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The kernel template for whole vectors. The length must be a multiple of {@link KernelTable#MAX_VECTOR_BYTES} bytes. */
final class VectorKernel extends Kernel {
    private static final BaseKind LEFT = KernelSpecializer.constant(MethodHandles.lookup(), 0, BaseKind.class);
    private static final BaseKind RIGHT = KernelSpecializer.constant(MethodHandles.lookup(), 1, BaseKind.class);
    private static final BaseKind RESULT = KernelSpecializer.constant(MethodHandles.lookup(), 2, BaseKind.class);
    private static final VectorOp VECTOR_OP = KernelSpecializer.constant(MethodHandles.lookup(), 3, VectorOp.class);

    @SuppressWarnings("unchecked") // The element type is known only to each copy of the template.
    private static final VectorSpecies<Object> SPECIES = (VectorSpecies<Object>) Vectors.species(VECTOR_OP.type());

    private static final VectorOperators.Binary OPERATOR = Vectors.operator(VECTOR_OP);
    private static final boolean LOGICAL = VECTOR_OP.form() == VectorOp.Form.LOGICAL;
    private static final Vector<Object> ONE = SPECIES.broadcast(1);
    private static final int VECTOR_BYTES = SPECIES.vectorByteSize();
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();
    private static final int ELEMENT_BYTES = SPECIES.elementSize() / Byte.SIZE;

    /** The kind of array that has the vectors' element type, which is accessed without a segment. */
    private static final BaseKind ARRAY_KIND = VECTOR_OP.arrayKind();

    @Override
    void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        for (int i = 0; i < bytes / ELEMENT_BYTES; i += VECTOR_BYTES / ELEMENT_BYTES) {
            Vector<Object> a = load(LEFT, left, leftOffset, i);
            Vector<Object> b = load(RIGHT, right, rightOffset, i);
            if (LOGICAL) {
                a = a.lanewise(VectorOperators.UMIN, ONE);
                b = b.lanewise(VectorOperators.UMIN, ONE);
            }
            store(a.lanewise(OPERATOR, b), result, resultOffset, i);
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
}
