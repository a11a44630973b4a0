package dev.collectives.internal.kernel;

import static dev.collectives.internal.view.BaseKind.RAW;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;

import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * The kernel template for {@code BFLOAT16}, by address. Such a value is the upper half of a float, so a vector of ints
 * holds two vectors of floats. The loop calls no helper, which the JIT would not inline after so many vector operations.
 */
final class BfloatKernel extends Kernel {
    private static final VectorOperators.Binary OPERATOR =
            Vectors.operator(KernelSpecializer.constant(MethodHandles.lookup(), 3, VectorOp.class));
    private static final VectorSpecies<Integer> SPECIES = Vectors.species(int.class);
    private static final int VECTOR_BYTES = SPECIES.vectorByteSize();
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();
    private static final IntVector UPPER = IntVector.broadcast(SPECIES, 0xFFFF_0000);
    private static final IntVector ONE = IntVector.broadcast(SPECIES, 1);
    private static final IntVector BELOW_HALF = IntVector.broadcast(SPECIES, 0x7FFF);

    @Override
    void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes) {
        for (int i = 0; i < bytes; i += VECTOR_BYTES) {
            IntVector a = IntVector.fromMemorySegment(SPECIES, RAW.segment(left), leftOffset + i, ORDER);
            IntVector b = IntVector.fromMemorySegment(SPECIES, RAW.segment(right), rightOffset + i, ORDER);
            IntVector lower = a.lanewise(LSHL, Short.SIZE)
                    .reinterpretAsFloats()
                    .lanewise(OPERATOR, b.lanewise(LSHL, Short.SIZE).reinterpretAsFloats())
                    .reinterpretAsInts();
            IntVector upper = a.and(UPPER)
                    .reinterpretAsFloats()
                    .lanewise(OPERATOR, b.and(UPPER).reinterpretAsFloats())
                    .reinterpretAsInts();
            // This rounds to even. It keeps a NaN, whose lower half is 0 because that of each operand is.
            lower = lower.add(BELOW_HALF).add(lower.lanewise(LSHR, Short.SIZE).and(ONE));
            upper = upper.add(BELOW_HALF).add(upper.lanewise(LSHR, Short.SIZE).and(ONE));
            lower.lanewise(LSHR, Short.SIZE)
                    .or(upper.and(UPPER))
                    .intoMemorySegment(RAW.segment(result), resultOffset + i, ORDER);
        }
    }
}
