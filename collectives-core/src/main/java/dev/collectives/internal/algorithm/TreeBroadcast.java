package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/** A broadcast on a tree. Each rank receives the whole vector from its parent, and sends it to its children. */
final class TreeBroadcast extends TreeAlgorithm {

    TreeBroadcast(int radix) {
        super(radix, Operation.BROADCAST);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return tree(problem).cost(1, false);
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        Plan.Builder plan = Plan.builder(1);
        tree(problem).broadcast(plan, 0, rank, (rank == problem.root() ? INPUT : OUTPUT).block(0));
        return plan;
    }
}
