package dev.collectives.internal.kernel;

import dev.collectives.internal.view.BaseKind;

/** Packs floats as {@code FLOAT16}. The Vector API cannot convert that, but the JIT vectorises these loops. */
final class HalfPacker extends Packer {
    @Override
    public int unitBytes() {
        return UNIT_VALUES * Short.BYTES;
    }

    @Override
    public void pack(float[] values, int units, long address) {
        short[] halves = WorkArrays.ofThisThread().shorts;
        for (int i = 0; i < units * UNIT_VALUES; i++) {
            halves[i] = Float.floatToFloat16(values[i]);
        }
        store(BaseKind.SHORTS, halves, units, address);
    }

    @Override
    public void unpack(long address, int units, float[] values) {
        short[] halves = WorkArrays.ofThisThread().shorts;
        load(address, units, BaseKind.SHORTS, halves);
        for (int i = 0; i < units * UNIT_VALUES; i++) {
            values[i] = Float.float16ToFloat(halves[i]);
        }
    }
}
