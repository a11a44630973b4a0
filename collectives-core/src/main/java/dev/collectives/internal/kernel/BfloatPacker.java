package dev.collectives.internal.kernel;

import dev.collectives.internal.view.BaseKind;

/** Packs floats as {@code BFLOAT16}. Word j of a unit holds value j in its lower half, and value j + 32 in its upper. */
class BfloatPacker extends Packer {
    static final int WORDS = UNIT_VALUES / 2;
    static final int UPPER_HALF = 0xFFFF_0000;
    static final int INFINITY = 0x7F80_0000;
    static final int QUIET_BIT = 0x0040_0000;

    /** From this magnitude on, a value is cut off and not rounded, so that a finite one stays finite. */
    static final int LARGEST = 0x7F7F_0000;

    @Override
    public final int unitBytes() {
        return WORDS * Integer.BYTES;
    }

    @Override
    public void pack(float[] values, int units, long address) {
        int[] words = WorkArrays.ofThisThread().ints;
        for (int unit = 0; unit < units; unit++) {
            for (int j = 0, first = unit * UNIT_VALUES; j < WORDS; j++) {
                words[unit * WORDS + j] =
                        (round(values[first + j]) >>> Short.SIZE) | (round(values[first + WORDS + j]) & UPPER_HALF);
            }
        }
        store(BaseKind.INTS, words, units, address);
    }

    @Override
    public void unpack(long address, int units, float[] values) {
        int[] words = WorkArrays.ofThisThread().ints;
        load(address, units, BaseKind.INTS, words);
        for (int unit = 0; unit < units; unit++) {
            for (int j = 0, first = unit * UNIT_VALUES; j < WORDS; j++) {
                int word = words[unit * WORDS + j];
                values[first + j] = Float.intBitsToFloat(word << Short.SIZE);
                values[first + WORDS + j] = Float.intBitsToFloat(word & UPPER_HALF);
            }
        }
    }

    /** Returns the nearest value in the upper half, with ties to even. */
    private static int round(float value) {
        int bits = Float.floatToRawIntBits(value);
        int magnitude = bits & Integer.MAX_VALUE;
        if (magnitude < LARGEST) {
            return bits + 0x7FFF + ((bits >>> Short.SIZE) & 1);
        }
        return magnitude > INFINITY ? bits | QUIET_BIT : bits;
    }
}
