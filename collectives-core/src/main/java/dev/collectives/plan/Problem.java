package dev.collectives.plan;

/**
 * All that a plan may depend on, besides the rank. It is equal on every rank, so all choose alike.
 *
 * @param root 0 for an operation without one
 */
public record Problem(Operation operation, GroupShape shape, int root, Ordering ordering) {

    /** How freely operands may be combined. */
    public enum Ordering {
        /** In any order and grouping; also for operations that do not reduce. */
        ANY,
        /** In any grouping, but with lower ranks always on the left. */
        RANK_ORDER,
        /** Exactly as a loop over ranks 0, 1, 2 would. */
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
