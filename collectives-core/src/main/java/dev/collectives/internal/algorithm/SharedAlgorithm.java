package dev.collectives.internal.algorithm;

import dev.collectives.plan.Operation;
import dev.collectives.plan.Problem;
import java.util.stream.IntStream;

/**
 * The base of the algorithms for ranks that all share memory. Their costs count a multicast's data once and a reply's
 * not at all. Other links run them too, but at a greater cost, so there they are used only if they are forced.
 */
abstract class SharedAlgorithm extends AbstractPlanner {

    SharedAlgorithm(Operation... operations) {
        super("shared", Problem.Ordering.LEFT_FOLD, operations);
    }

    /** Returns all other ranks. Each rank starts with its own successor, so that they do not all start with rank 0. */
    static int[] others(int size, int rank) {
        return IntStream.range(1, size)
                .map(distance -> (rank + distance) % size)
                .toArray();
    }
}
