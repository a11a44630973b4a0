package dev.collectives.internal.group;

import dev.collectives.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Counts whose highest byte names their type, so that a rank with an empty input learns what it will receive. A record
 * type has no number, and leaves that byte 0.
 */
final class TypedCounts {
    private static final int COUNT_BITS = 56;

    /** A type's number is its place in this list, counted from 1. It is sent to other ranks, so only append. */
    private static final List<DataType> TYPES = List.of(
            DataType.INT8,
            DataType.INT16,
            DataType.INT32,
            DataType.INT64,
            DataType.UINT8,
            DataType.UINT16,
            DataType.UINT32,
            DataType.UINT64,
            DataType.FLOAT16,
            DataType.BFLOAT16,
            DataType.FLOAT32,
            DataType.FLOAT64,
            DataType.COMPLEX64,
            DataType.COMPLEX128,
            DataType.FLOAT64_INDEXED,
            DataType.INT64_INDEXED);

    private TypedCounts() {}

    /** Adds the type to each count that is not 0. */
    static long[] of(long[] counts, DataType type) {
        long number = TYPES.indexOf(type) + 1L;
        return Arrays.stream(counts)
                .map(count -> count == 0 ? 0 : number << COUNT_BITS | count)
                .toArray();
    }

    static long[] counts(long[] typed) {
        return Arrays.stream(typed).map(word -> word & ((1L << COUNT_BITS) - 1)).toArray();
    }

    /** Returns the first type that a count names and that this release knows. */
    static Optional<DataType> type(long[] typed) {
        return Arrays.stream(typed)
                .map(word -> word >>> COUNT_BITS)
                .filter(number -> number > 0 && number <= TYPES.size())
                .mapToObj(number -> TYPES.get((int) number - 1))
                .findFirst();
    }
}
