package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;
import java.util.List;

/**
 * Gather and scatter on a tree. Each message holds the blocks of a whole subtree, and goes up for a gather or down for
 * a scatter. An inner node keeps its subtree's blocks in scratch, with its own block first. The root uses the caller's
 * buffer directly, so it needs two messages for a subtree that wraps around the last rank.
 */
final class TreeGatherScatter extends TreeAlgorithm {

    TreeGatherScatter(int radix) {
        super(radix, Operation.GATHER, Operation.SCATTER);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        Tree tree = tree(problem);
        int extra = tree.children(tree.root()).stream()
                .mapToInt(child -> ranges(tree, child).size() - 1)
                .sum();
        return tree.subtreeCost(1).plus(new Cost(0, extra, 0, 0));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        boolean gathers = problem.operation() == Operation.GATHER;
        Tree tree = tree(problem);
        Tree.Node node = tree.nodeOf(rank);
        Blocks own = (gathers ? INPUT : OUTPUT).block(0);
        Blocks.Buffer all = gathers ? OUTPUT : INPUT;
        Plan.Builder plan = Plan.builder(problem.size());

        if (node.size() > 1) {
            plan.phase(gathers ? tree.upPhase(node) : node.depth());
            Blocks kept = node.isRoot() ? all.block(rank) : SCRATCH.block(0);
            plan.copy(gathers ? own : kept, gathers ? kept : own);
        }
        for (Tree.Node child : tree.children(node)) {
            for (RelativeRanks.RankRange range : ranges(tree, child)) {
                Blocks blocks = node.isRoot()
                        ? all.blocks(range.firstRank(), range.count())
                        : SCRATCH.blocks(child.position() - node.position(), range.count());
                transfer(plan, !gathers, tree.rank(child), blocks);
            }
        }
        if (!node.isRoot()) {
            plan.phase(gathers ? tree.upPhase(node) + 1 : node.depth() - 1);
            for (RelativeRanks.RankRange range : ranges(tree, node)) {
                transfer(
                        plan,
                        gathers,
                        node.parent(),
                        node.size() == 1 ? own : SCRATCH.blocks(range.offset(), range.count()));
            }
        }
        return plan;
    }

    /** Returns one range of ranks for each message between a node and its parent. */
    private static List<RelativeRanks.RankRange> ranges(Tree tree, Tree.Node node) {
        return node.depth() == 1
                ? tree.ranks().ranges(node.position(), node.size())
                : List.of(new RelativeRanks.RankRange(0, tree.rank(node), node.size()));
    }

    private static void transfer(Plan.Builder plan, boolean sends, int peer, Blocks blocks) {
        if (sends) {
            plan.send(peer, blocks);
        } else {
            plan.receive(peer, blocks);
        }
    }
}
