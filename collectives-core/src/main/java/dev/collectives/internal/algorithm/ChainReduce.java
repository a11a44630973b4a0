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
 * A reduce that computes a left fold. A running sum passes from rank 0 to the last rank, and each rank adds its vector.
 * The last rank then sends the result to the root.
 */
final class ChainReduce extends AbstractPlanner {

    ChainReduce() {
        super("chain", Problem.Ordering.LEFT_FOLD, Operation.REDUCE);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        int size = problem.size();
        return OrderedReductions.chainCost(size, 1).plus(problem.root() == size - 1 ? Cost.NONE : round(1, 1, false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int last = problem.size() - 1;
        int root = problem.root();
        Blocks sum = (rank == root ? OUTPUT : SCRATCH).block(0);
        Plan.Builder plan = Plan.builder(1);
        OrderedReductions.reduceAlongChain(plan, problem.size(), rank, INPUT.block(0), sum);
        if (last != root && rank == last) {
            plan.phase(last).send(root, sum);
        } else if (last != root && rank == root) {
            plan.phase(last).receive(last, sum);
        }
        return plan;
    }
}
