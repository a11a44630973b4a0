package dev.collectives.internal.algorithm;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * A barrier on a tree. A rank signals its parent once all its children have signalled. The root then sends the release
 * down the tree.
 */
final class TreeBarrier extends TreeAlgorithm {

    TreeBarrier(int radix) {
        super(radix, Operation.BARRIER);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return tree(problem).cost(0, false).times(2);
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        Tree tree = tree(problem);
        Tree.Node node = tree.nodeOf(rank);
        Plan.Builder plan = Plan.builder(1);
        tree.children(node).forEach(child -> plan.phase(tree.upPhase(node)).receive(tree.rank(child), Blocks.NONE));
        if (!node.isRoot()) {
            plan.phase(tree.upPhase(node) + 1).send(node.parent(), Blocks.NONE);
        }
        tree.broadcast(plan, tree.height(), rank, Blocks.NONE);
        return plan;
    }
}
