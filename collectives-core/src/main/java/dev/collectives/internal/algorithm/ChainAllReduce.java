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
final class ChainAllReduce extends AbstractPlanner {

    ChainAllReduce() {
        super("chain", Problem.Ordering.LEFT_FOLD, Operation.ALL_REDUCE);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return OrderedReductions.chainCost(problem.size(), 1)
                .plus(treeFromLastRank(problem.size()).cost(1, false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int size = problem.size();
        Plan.Builder plan = Plan.builder(1);
        OrderedReductions.reduceAlongChain(plan, size, rank, INPUT.block(0), OUTPUT.block(0));
        treeFromLastRank(size).broadcast(plan, size - 1, rank, OUTPUT.block(0));
        return plan;
    }

    private static Tree treeFromLastRank(int size) {
        return new Tree(new RelativeRanks(size, size - 1), 2);
    }
}
