package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * The ring allreduce. The vector is cut into P blocks. A reduce-scatter pass leaves the result for block i at rank i,
 * and an allgather pass then distributes the results (see {@link RingPasses}). It takes 2 (P - 1) rounds, moves the
 * least possible data for any P, and sends only to one neighbour.
 */
final class RingAllReduce extends AbstractPlanner {

    RingAllReduce() {
        super("ring", Problem.Ordering.ANY, Operation.ALL_REDUCE);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        int size = problem.size();
        return RingPasses.cost(size, 1.0 / size, true).plus(RingPasses.cost(size, 1.0 / size, false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int size = problem.size();
        Plan.Builder plan = Plan.builder(size);
        RingPasses.reduceScatter(plan, size, rank, OUTPUT, OUTPUT.block(rank));
        RingPasses.allGather(plan, size - 1, size, rank, OUTPUT.block(rank));
        return plan;
    }
}
