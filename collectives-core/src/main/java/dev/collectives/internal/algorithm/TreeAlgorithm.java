package dev.collectives.internal.algorithm;

import dev.collectives.plan.Operation;
import dev.collectives.plan.Problem;

/** An algorithm on a {@link Tree} of some radix. */
abstract class TreeAlgorithm extends AbstractPlanner implements RadixPlanner {
    private final int radix;

    TreeAlgorithm(int radix, Problem.Ordering strictestOrdering, Operation... operations) {
        super("tree", strictestOrdering, operations);
        this.radix = radix;
    }

    TreeAlgorithm(int radix, Operation... operations) {
        this(radix, Problem.Ordering.LEFT_FOLD, operations);
    }

    @Override
    public final int radix() {
        return radix;
    }

    final Tree tree(Problem problem) {
        return new Tree(RelativeRanks.of(problem), radix);
    }
}
