package dev.collectives.internal.kernel;

import dev.collectives.internal.view.BaseKind;

/**
 * Rounds floats to a shorter format, and widens them again. It works on <i>units</i> of 64 values, whose layout does not
 * depend on the width of the processor's vectors. docs/wire.md has the layouts.
 */
public abstract class Packer {
    public static final int UNIT_VALUES = 64;

    /** The most values that one call may take. */
    public static final int MAX_VALUES = WorkArrays.BYTES / Float.BYTES;

    Packer() {}

    /** Returns the bytes of one packed unit. */
    public abstract int unitBytes();

    public abstract void pack(float[] values, int units, long address);

    public abstract void unpack(long address, int units, float[] values);

    final void store(BaseKind kind, Object array, int units, long address) {
        Copier.between(kind, BaseKind.RAW).copy(array, 0, this, address, (long) units * unitBytes());
    }

    final void load(long address, int units, BaseKind kind, Object array) {
        Copier.between(BaseKind.RAW, kind).copy(this, address, array, 0, (long) units * unitBytes());
    }
}
