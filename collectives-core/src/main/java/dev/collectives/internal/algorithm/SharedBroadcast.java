package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/** A broadcast through shared memory. The root writes the vector once, and all other ranks read it there. */
final class SharedBroadcast extends SharedAlgorithm {

    SharedBroadcast() {
        super(Operation.BROADCAST);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return new Cost(1, problem.size() - 1, 1, 0);
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        return rank == problem.root()
                ? Plan.builder(1).multicast(others(problem.size(), rank), INPUT.block(0))
                : Plan.builder(1).receive(problem.root(), OUTPUT.block(0));
    }
}
