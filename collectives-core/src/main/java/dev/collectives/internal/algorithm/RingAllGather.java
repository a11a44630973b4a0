package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * The ring allgather. In each of P - 1 rounds, a rank sends its newest block to its successor, starting with its own.
 */
final class RingAllGather extends AbstractPlanner {

    RingAllGather() {
        super("ring", Operation.ALL_GATHER, Operation.ALL_GATHER_V);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return RingPasses.cost(problem.size(), 1, false);
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        Plan.Builder plan = Plan.builder(problem.size()).copy(INPUT.block(0), OUTPUT.block(rank));
        RingPasses.allGather(plan, 0, problem.size(), rank, INPUT.block(0));
        return plan;
    }
}
