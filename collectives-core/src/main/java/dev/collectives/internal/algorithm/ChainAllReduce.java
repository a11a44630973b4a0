package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * An allreduce that computes a left fold. A running sum passes from rank 0 to the last rank, and each rank adds its
 * vector. The last rank then broadcasts the result down a binary tree.
 */
final class ChainAllReduce extends Algorithm {

    ChainAllReduce() {
        super("chain", Problem.Ordering.LEFT_FOLD, Operation.ALL_REDUCE);
    }

    @Override
    Cost costOnMany(Problem problem) {
        return Folds.chainCost(problem.size(), 1).plus(fromLast(problem.size()).cost(1, false));
    }

    @Override
    Plan.Builder planOnMany(Problem problem, int rank) {
        int size = problem.size();
        Plan.Builder plan = Plan.builder(1);
        Folds.alongChain(plan, size, rank, INPUT.block(0), OUTPUT.block(0));
        fromLast(size).spread(plan, size - 1, rank, OUTPUT.block(0));
        return plan;
    }

    private static Tree fromLast(int size) {
        return new Tree(new Rotation(size, size - 1), 2);
    }
}
