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
final class RingReduceScatter extends Algorithm {

    RingReduceScatter() {
        super("ring", Problem.Ordering.ANY, Operation.REDUCE_SCATTER, Operation.REDUCE_SCATTER_V);
    }

    @Override
    Cost costOnMany(Problem problem) {
        return Ring.cost(problem.size(), 1, true);
    }

    @Override
    Plan.Builder planOnMany(Problem problem, int rank) {
        Plan.Builder plan = Plan.builder(problem.size());
        Ring.reduceScatter(plan, problem.size(), rank, SCRATCH, OUTPUT.block(0));
        return plan;
    }
}
