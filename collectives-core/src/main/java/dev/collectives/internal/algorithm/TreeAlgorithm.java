package dev.collectives.internal.algorithm;

import dev.collectives.plan.Operation;
import dev.collectives.plan.Problem;

/** An algorithm on a {@link Tree} of some radix. */
abstract class TreeAlgorithm extends Algorithm implements Radix {
    private final int radix;

    TreeAlgorithm(int radix, Problem.Ordering strictest, Operation... operations) {
        super("tree", strictest, operations);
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
        return new Tree(Rotation.of(problem), radix);
    }
}
