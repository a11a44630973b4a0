package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.OUTPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * The ring reduce-scatter. Each block goes around the ring, every rank adds its input, and the sum ends at the block's
 * owner.
 */
final class RingReduceScatter extends AbstractPlanner {

    RingReduceScatter() {
        super("ring", Problem.Ordering.ANY, Operation.REDUCE_SCATTER, Operation.REDUCE_SCATTER_V);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return RingPasses.cost(problem.size(), 1, true);
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        Plan.Builder plan = Plan.builder(problem.size());
        RingPasses.reduceScatter(plan, problem.size(), rank, SCRATCH, OUTPUT.block(0));
        return plan;
    }
}
