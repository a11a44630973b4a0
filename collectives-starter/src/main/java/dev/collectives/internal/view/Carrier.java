package dev.collectives.internal.view;

import org.jspecify.annotations.Nullable;

/** How memory is reached. Kernels are compiled once for each combination, since the JIT must know it. */
public enum Carrier {
    /** By address alone: the library's own memory, which cannot be freed under a call. */
    RAW,
    /** Through a user's native segment, whose arena may close at any moment. */
    NATIVE,
    /** Through a heap segment that does not reveal its array. */
    OPAQUE,
    BYTES,
    SHORTS,
    INTS,
    LONGS,
    FLOATS,
    DOUBLES;

    public static Carrier ofArray(@Nullable Object array) {
        return switch (array) {
            case double[] _ -> DOUBLES;
            case float[] _ -> FLOATS;
            case long[] _ -> LONGS;
            case int[] _ -> INTS;
            case byte[] _ -> BYTES;
            case short[] _ -> SHORTS;
            case null, default -> OPAQUE;
        };
    }
}
