package dev.collectives.internal.kernel;

import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** Gives the templates their constants. It cannot be loaded without the Vector API. */
final class Vectors {
    private Vectors() {}

    /** Returns the widest species that the processor has, up to {@link KernelTable#MAX_VECTOR_BYTES}. */
    static <E> VectorSpecies<E> species(Class<E> type) {
        int bits = Math.min(VectorShape.preferredShape().vectorBitSize(), KernelTable.MAX_VECTOR_BYTES * Byte.SIZE);
        return VectorSpecies.of(type, VectorShape.forBitSize(bits));
    }

    static VectorOperators.Binary operator(VectorOp op) {
        try {
            return (VectorOperators.Binary)
                    VectorOperators.class.getField(op.operator()).get(null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The Vector API has no " + op.operator(), e);
        }
    }
}
