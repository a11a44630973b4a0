package dev.collectives.internal.kernel;

import dev.collectives.internal.view.BaseKind;

/**
 * Packs each float as a multiple, from -127 to 127, of its unit's scale. Word j of a unit holds the values j, j + 16,
 * j + 32 and j + 48, from its lowest byte up. The last word is the scale.
 *
 * <p>A value that is not finite becomes -128, which stands for NaN, and does not affect the others. Its unit's scale is
 * then stored with a minus sign, so that the vector loop can leave such a unit to this class.
 */
class Int8Packer extends Packer {
    static final int WORDS = UNIT_VALUES / Integer.BYTES;
    static final int UNIT_WORDS = WORDS + 1;

    /** Adding this rounds a small float to an integer, and leaves that in the lowest bits of the sum. */
    static final float ROUNDER = 0x1.8p23f;

    private static final byte NOT_FINITE = Byte.MIN_VALUE;
    private static final float MAX_SCALE = Math.nextDown(Float.MAX_VALUE / Byte.MAX_VALUE);

    @Override
    public final int unitBytes() {
        return UNIT_WORDS * Integer.BYTES;
    }

    @Override
    public void pack(float[] values, int units, long address) {
        int[] words = WorkArrays.ofThisThread().ints;
        for (int unit = 0; unit < units; unit++) {
            packUnit(values, unit, words);
        }
        store(BaseKind.INTS, words, units, address);
    }

    @Override
    public void unpack(long address, int units, float[] values) {
        int[] words = WorkArrays.ofThisThread().ints;
        load(address, units, BaseKind.INTS, words);
        for (int unit = 0; unit < units; unit++) {
            unpackUnit(words, unit, values);
        }
    }

    /** The bounds keep the division by the scale exact enough, and its largest multiple finite. */
    static float scaleFor(float largest) {
        return Math.clamp(largest / Byte.MAX_VALUE, Float.MIN_NORMAL, MAX_SCALE);
    }

    static void packUnit(float[] values, int unit, int[] words) {
        int first = unit * UNIT_VALUES;
        float largest = 0;
        boolean allFinite = true;
        for (int i = first; i < first + UNIT_VALUES; i++) {
            if (Float.isFinite(values[i])) {
                largest = Math.max(largest, Math.abs(values[i]));
            } else {
                allFinite = false;
            }
        }
        float scale = scaleFor(largest);
        for (int j = 0; j < WORDS; j++) {
            int word = 0;
            for (int part = 0; part < Integer.BYTES; part++) {
                float value = values[first + part * WORDS + j];
                int code = Float.isFinite(value) ? Float.floatToRawIntBits(value / scale + ROUNDER) : NOT_FINITE;
                word |= (code & 0xFF) << (part * Byte.SIZE);
            }
            words[unit * UNIT_WORDS + j] = word;
        }
        words[unit * UNIT_WORDS + WORDS] = Float.floatToRawIntBits(allFinite ? scale : -scale);
    }

    static void unpackUnit(int[] words, int unit, float[] values) {
        float scale = Math.abs(Float.intBitsToFloat(words[unit * UNIT_WORDS + WORDS]));
        for (int part = 0; part < Integer.BYTES; part++) {
            for (int j = 0; j < WORDS; j++) {
                byte code = (byte) (words[unit * UNIT_WORDS + j] >> (part * Byte.SIZE));
                values[unit * UNIT_VALUES + part * WORDS + j] = code == NOT_FINITE ? Float.NaN : code * scale;
            }
        }
    }
}
