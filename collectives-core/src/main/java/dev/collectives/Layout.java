package dev.collectives;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Says where each rank's block lies in a buffer, in elements. A layout is immutable. */
public final class Layout {
    private final long[] counts;
    private final long[] offsets;
    private final long extent;
    private final boolean overlapping;

    private Layout(long[] counts, long[] offsets) {
        if (counts.length != offsets.length) {
            throw new IllegalArgumentException("A layout needs an offset for each count, but got %d for %d"
                    .formatted(offsets.length, counts.length));
        }
        this.counts = counts;
        this.offsets = offsets;
        for (int rank = 0; rank < counts.length; rank++) {
            if (counts[rank] < 0 || offsets[rank] < 0 || offsets[rank] + counts[rank] < 0) {
                throw new IllegalArgumentException(
                        "Block %d of a layout has count %d and offset %d".formatted(rank, counts[rank], offsets[rank]));
            }
        }
        List<Integer> byOffset = IntStream.range(0, counts.length)
                .filter(rank -> counts[rank] > 0)
                .boxed()
                .sorted(Comparator.comparingLong(rank -> offsets[rank]))
                .toList();
        long end = 0;
        boolean overlaps = false;
        for (int rank : byOffset) {
            overlaps |= offsets[rank] < end;
            end = Math.max(end, offsets[rank] + counts[rank]);
        }
        extent = end;
        overlapping = overlaps;
    }

    /** Returns a layout of blocks in rank order, with no gaps. */
    public static Layout of(long... counts) {
        long[] offsets = new long[counts.length];
        for (int rank = 1; rank < counts.length; rank++) {
            offsets[rank] = offsets[rank - 1] + counts[rank - 1];
        }
        return new Layout(counts.clone(), offsets);
    }

    /** Returns a layout of blocks in any order, which may have gaps. The blocks of an input may overlap. */
    public static Layout of(long[] counts, long[] offsets) {
        return new Layout(counts.clone(), offsets.clone());
    }

    public long count(int rank) {
        return counts[rank];
    }

    public long offset(int rank) {
        return offsets[rank];
    }

    /** Returns the number of blocks. */
    public int size() {
        return counts.length;
    }

    /** Returns the length of the shortest buffer that holds all the blocks. */
    public long extent() {
        return extent;
    }

    /** Returns whether two blocks share an element, which the blocks of an output must not. */
    public boolean overlaps() {
        return overlapping;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Layout layout
                && Arrays.equals(counts, layout.counts)
                && Arrays.equals(offsets, layout.offsets);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(counts) + Arrays.hashCode(offsets);
    }

    @Override
    public String toString() {
        return "counts " + Arrays.toString(counts) + " at " + Arrays.toString(offsets);
    }
}
