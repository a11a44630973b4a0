package dev.collectives.internal.kernel;

import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.I2F;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.MAX;

import dev.collectives.internal.view.BaseKind;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;

/** Gives the bits of {@link Int8Packer}. Each method has few vector operations, so that the JIT inlines them all. */
final class VectorInt8Packer extends Int8Packer {
    private static final VectorSpecies<Float> FLOATS = Vectors.species(float.class);
    private static final VectorSpecies<Integer> INTS = Vectors.species(int.class);
    private static final int LANES = INTS.length();

    @Override
    public void pack(float[] values, int units, long address) {
        int[] words = WorkArrays.ofThisThread().ints;
        for (int unit = 0; unit < units; unit++) {
            float largest = largest(values, unit * UNIT_VALUES);
            if (Float.isFinite(largest)) {
                float scale = scaleFor(largest);
                quantize(values, unit * UNIT_VALUES, scale, words, unit * UNIT_WORDS);
                words[unit * UNIT_WORDS + WORDS] = Float.floatToRawIntBits(scale);
            } else {
                packUnit(values, unit, words);
            }
        }
        store(BaseKind.INTS, words, units, address);
    }

    @Override
    public void unpack(long address, int units, float[] values) {
        int[] words = WorkArrays.ofThisThread().ints;
        load(address, units, BaseKind.INTS, words);
        for (int unit = 0; unit < units; unit++) {
            float scale = Float.intBitsToFloat(words[unit * UNIT_WORDS + WORDS]);
            if (scale > 0) {
                widen(words, unit * UNIT_WORDS, scale, values, unit * UNIT_VALUES);
            } else {
                unpackUnit(words, unit, values);
            }
        }
    }

    /** Magnitudes have the order of their bits, in which infinity and NaN come last. */
    private static float largest(float[] values, int first) {
        IntVector most = IntVector.zero(INTS);
        for (int i = 0; i < UNIT_VALUES; i += LANES) {
            most = most.max(FloatVector.fromArray(FLOATS, values, first + i)
                    .reinterpretAsInts()
                    .and(Integer.MAX_VALUE));
        }
        return Float.intBitsToFloat(most.reduceLanes(MAX));
    }

    private static void quantize(float[] values, int first, float scale, int[] words, int firstWord) {
        for (int j = 0; j < WORDS; j += LANES) {
            IntVector word = IntVector.zero(INTS);
            for (int part = 0; part < Integer.BYTES; part++) {
                word = word.or(FloatVector.fromArray(FLOATS, values, first + part * WORDS + j)
                        .div(scale)
                        .add(ROUNDER)
                        .reinterpretAsInts()
                        .and(0xFF)
                        .lanewise(LSHL, part * Byte.SIZE));
            }
            word.intoArray(words, firstWord + j);
        }
    }

    private static void widen(int[] words, int firstWord, float scale, float[] values, int first) {
        for (int i = 0; i < UNIT_VALUES; i += LANES) {
            ((FloatVector) IntVector.fromArray(INTS, words, firstWord + (i & (WORDS - 1)))
                            .lanewise(LSHL, Integer.SIZE - Byte.SIZE - i / WORDS * Byte.SIZE)
                            .lanewise(ASHR, Integer.SIZE - Byte.SIZE)
                            .convert(I2F, 0))
                    .mul(scale)
                    .intoArray(values, first + i);
        }
    }
}
