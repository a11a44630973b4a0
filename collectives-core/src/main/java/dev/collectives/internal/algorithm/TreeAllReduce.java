package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/** An allreduce that reduces up a tree and broadcasts the result down it. It sends the fewest messages in total. */
final class TreeAllReduce extends TreeAlgorithm {

    TreeAllReduce(int radix) {
        super(radix, Problem.Ordering.RANK_ORDER, Operation.ALL_REDUCE);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return tree(problem).cost(1, true).plus(tree(problem).cost(1, false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        Tree tree = tree(problem);
        Plan.Builder plan = Plan.builder(1);
        tree.reduce(plan, rank, INPUT.block(0), OUTPUT.block(0));
        tree.broadcast(plan, tree.height(), rank, OUTPUT.block(0));
        return plan;
    }
}
