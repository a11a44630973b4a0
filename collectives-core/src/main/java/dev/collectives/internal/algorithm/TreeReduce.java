package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * A reduce on a tree. Each rank adds its children's sums to its own vector, and sends the result to its parent. If the
 * operator needs rank order, the tree is rooted at rank 0, which forwards the result to the call's root.
 */
final class TreeReduce extends TreeAlgorithm {

    TreeReduce(int radix) {
        super(radix, Problem.Ordering.RANK_ORDER, Operation.REDUCE);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return tree(problem).cost(1, true).plus(treeRoot(problem) == problem.root() ? Cost.NONE : round(1, 1, false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int treeRoot = treeRoot(problem);
        int root = problem.root();
        Tree tree = new Tree(new RelativeRanks(problem.size(), treeRoot), radix());
        Blocks sum = (rank == root ? OUTPUT : SCRATCH).block(0);
        Plan.Builder plan = Plan.builder(1);
        tree.reduce(plan, rank, INPUT.block(0), sum);
        if (treeRoot != root && rank == treeRoot) {
            plan.phase(tree.height()).send(root, sum);
        } else if (treeRoot != root && rank == root) {
            plan.phase(tree.height()).receive(treeRoot, sum);
        }
        return plan;
    }

    private static int treeRoot(Problem problem) {
        return problem.ordering() == Problem.Ordering.ANY ? problem.root() : 0;
    }
}
