package dev.collectives.internal.algorithm;

import dev.collectives.plan.Problem;
import java.util.List;

/** Renumbers ranks so that the root is at position 0. */
record Rotation(int size, int root) {

    /** {@code count} positions, {@code skipped} from the start of a range, that are the ranks from {@code firstRank}. */
    record Piece(int skipped, int firstRank, int count) {}

    static Rotation of(Problem problem) {
        return new Rotation(problem.size(), problem.root());
    }

    /** The rank at a position, which may be any number: positions go round. */
    int rank(int position) {
        return Math.floorMod(position + root, size);
    }

    int position(int rank) {
        return Math.floorMod(rank - root, size);
    }

    /** Consecutive positions as consecutive ranks: in two pieces if they pass the last rank. */
    List<Piece> pieces(int firstPosition, int count) {
        int first = rank(firstPosition);
        int fitting = Math.min(count, size - first);
        Piece head = new Piece(0, first, fitting);
        return fitting == count ? List.of(head) : List.of(head, new Piece(fitting, 0, count - fitting));
    }
}
