package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * A broadcast for long vectors. The vector is cut into P blocks, which the root scatters down a binary tree, so that
 * the rank at position i gets block i. A ring allgather then gives every rank the other blocks.
 */
final class ScatterAllGatherBroadcast extends AbstractPlanner {

    ScatterAllGatherBroadcast() {
        super("scatter-allgather", Operation.BROADCAST);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        double block = 1.0 / problem.size();
        return new Tree(RelativeRanks.of(problem), 2)
                .subtreeCost(block)
                .plus(RingPasses.cost(problem.size(), block, false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int size = problem.size();
        RelativeRanks ranks = RelativeRanks.of(problem);
        Tree tree = new Tree(ranks, 2);
        Tree.Node node = tree.nodeOf(rank);
        Blocks.Buffer data = node.isRoot() ? INPUT : OUTPUT;
        Plan.Builder plan = Plan.builder(size);
        if (!node.isRoot()) {
            plan.phase(node.depth() - 1).receive(node.parent(), data.blocks(node.position(), node.size()));
        }
        for (Tree.Node child : tree.children(node)) {
            plan.phase(node.depth()).send(tree.rank(child), data.blocks(child.position(), child.size()));
        }
        // Nothing is sent to the root. It has every block already, and a plan may not write its input.
        int position = node.position();
        for (int step = 0, height = tree.height(); step < size - 1; step++) {
            plan.phase(height + step);
            if (position < size - 1) {
                plan.send(ranks.rank(position + 1), data.block(Math.floorMod(position - step, size)));
            }
            if (position > 0) {
                plan.receive(ranks.rank(position - 1), data.block(Math.floorMod(position - 1 - step, size)));
            }
        }
        return plan;
    }
}
