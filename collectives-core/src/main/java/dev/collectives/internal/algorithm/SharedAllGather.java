package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/** An allgather through shared memory. Each rank writes its block once, and all other ranks read it there. */
final class SharedAllGather extends SharedAlgorithm {

    SharedAllGather() {
        super(Operation.ALL_GATHER, Operation.ALL_GATHER_V);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return round(problem.size() - 1, 1, false);
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int[] others = others(problem.size(), rank);
        Plan.Builder plan = Plan.builder(problem.size()).multicast(others, INPUT.block(0));
        plan.copy(INPUT.block(0), OUTPUT.block(rank));
        for (int peer : others) {
            plan.receive(peer, OUTPUT.block(peer));
        }
        return plan;
    }
}
