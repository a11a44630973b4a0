package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * A reduce-scatter that computes a left fold. A running sum of all blocks passes from rank 0 to the last rank, which
 * then scatters the result.
 */
final class ChainReduceScatter extends AbstractPlanner {

    ChainReduceScatter() {
        super("chain", Problem.Ordering.LEFT_FOLD, Operation.REDUCE_SCATTER, Operation.REDUCE_SCATTER_V);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        int size = problem.size();
        return OrderedReductions.chainCost(size, size).plus(round(size - 1, 1, false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int size = problem.size();
        Plan.Builder plan = Plan.builder(size);
        OrderedReductions.reduceAlongChain(plan, size, rank, INPUT.blocks(0, size), SCRATCH.blocks(0, size));
        return LinearScatter.scatter(plan.phase(size - 1), size, size - 1, rank, SCRATCH);
    }
}
