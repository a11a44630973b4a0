package dev.collectives.plan;

/**
 * Everything that a plan may depend on, besides the rank. It is equal on every rank, so all ranks choose the same
 * algorithm.
 *
 * @param root the root's rank, or 0 if the operation has no root
 */
public record Problem(Operation operation, GroupShape shape, int root, Ordering ordering) {

    /** Says how freely a plan may combine operands. */
    public enum Ordering {
        /** Any order and any grouping are allowed. Operations that do not reduce also use this. */
        ANY,
        /** Any grouping is allowed, but lower ranks must always be on the left. */
        RANK_ORDER,
        /** Operands must be combined exactly as a loop over ranks 0, 1, 2 and so on would combine them. */
        LEFT_FOLD
    }

    public Problem {
        if (root < 0 || root >= shape.size()) {
            throw new IllegalArgumentException("Root " + root + " is not one of " + shape);
        }
    }

    public int size() {
        return shape.size();
    }
}
