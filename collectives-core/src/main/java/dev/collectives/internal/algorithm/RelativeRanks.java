package dev.collectives.internal.algorithm;

import dev.collectives.plan.Problem;
import java.util.List;

/** Renumbers the ranks relative to a root. A rank's <i>position</i> is its distance from the root, modulo the size. */
record RelativeRanks(int size, int root) {

    /**
     * A run of {@code count} ranks from {@code firstRank}. It starts {@code offset} positions into the requested range.
     */
    record RankRange(int offset, int firstRank, int count) {}

    static RelativeRanks of(Problem problem) {
        return new RelativeRanks(problem.size(), problem.root());
    }

    /** Returns the rank at a position. Any number is allowed, because positions wrap around. */
    int rank(int position) {
        return Math.floorMod(position + root, size);
    }

    int position(int rank) {
        return Math.floorMod(rank - root, size);
    }

    /** Converts a range of positions into ranges of ranks: two if it wraps around the last rank, and otherwise one. */
    List<RankRange> ranges(int firstPosition, int count) {
        int first = rank(firstPosition);
        int fitting = Math.min(count, size - first);
        RankRange head = new RankRange(0, first, fitting);
        return fitting == count ? List.of(head) : List.of(head, new RankRange(fitting, 0, count - fitting));
    }
}
