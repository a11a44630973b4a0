package dev.collectives.internal.kernel;

import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;

import dev.collectives.internal.view.AddressSpace;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;

/** Gives the bits of {@link BfloatPacker}. The loops call no helper, since a vector that is passed to one may be allocated. */
final class VectorBfloatPacker extends BfloatPacker {
    private static final VectorSpecies<Float> FLOATS = Vectors.species(float.class);
    private static final VectorSpecies<Integer> INTS = Vectors.species(int.class);
    private static final int LANES = INTS.length();
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();

    @Override
    public void pack(float[] values, int units, long address) {
        int[] rounded = WorkArrays.ofThisThread().ints;
        round(values, units * UNIT_VALUES, rounded);
        MemorySegment memory = AddressSpace.segmentOf(address);
        long start = AddressSpace.offsetOf(address);
        for (int word = 0; word < units * WORDS; word += LANES) {
            int lower = word + (word & -WORDS);
            IntVector.fromArray(INTS, rounded, lower)
                    .lanewise(LSHR, Short.SIZE)
                    .or(IntVector.fromArray(INTS, rounded, lower + WORDS).and(UPPER_HALF))
                    .intoMemorySegment(memory, start + (long) word * Integer.BYTES, ORDER);
        }
    }

    @Override
    public void unpack(long address, int units, float[] values) {
        MemorySegment memory = AddressSpace.segmentOf(address);
        long start = AddressSpace.offsetOf(address);
        for (int word = 0; word < units * WORDS; word += LANES) {
            int lower = word + (word & -WORDS);
            IntVector words = IntVector.fromMemorySegment(INTS, memory, start + (long) word * Integer.BYTES, ORDER);
            words.lanewise(LSHL, Short.SIZE).reinterpretAsFloats().intoArray(values, lower);
            words.and(UPPER_HALF).reinterpretAsFloats().intoArray(values, lower + WORDS);
        }
    }

    private static void round(float[] values, int count, int[] rounded) {
        for (int i = 0; i < count; i += LANES) {
            IntVector bits = FloatVector.fromArray(FLOATS, values, i).reinterpretAsInts();
            IntVector magnitude = bits.and(Integer.MAX_VALUE);
            bits.add(0x7FFF)
                    .add(bits.lanewise(LSHR, Short.SIZE).and(1))
                    .blend(bits, magnitude.compare(GT, LARGEST - 1))
                    .blend(bits.or(QUIET_BIT), magnitude.compare(GT, INFINITY))
                    .intoArray(rounded, i);
        }
    }
}
