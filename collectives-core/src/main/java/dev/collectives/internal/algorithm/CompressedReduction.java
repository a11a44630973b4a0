package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;

/**
 * The algorithm of a compressed operator, under which every message and every copy rounds what it carries. A ring or a
 * tree would round a value at each hop, so here it makes at most two.
 *
 * <p>Rank i owns block i. In the first round, each rank sends every other block to its owner, which adds them to its own
 * as floats. That is all of a reduce-scatter. In the second round, the owners send their sums to the root, or to all
 * ranks. In an allreduce each owner also copies its sums to its output, which rounds them as the others get them.
 */
public final class CompressedReduction extends AbstractPlanner {
    public static final Planner INSTANCE = new CompressedReduction();

    private CompressedReduction() {
        super("compressed", Problem.Ordering.ANY, Operation.ALL_REDUCE, Operation.REDUCE_SCATTER, Operation.REDUCE);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        int size = problem.size();
        return problem.operation() == Operation.REDUCE_SCATTER
                ? round(size - 1, 1, true)
                : round(size - 1, 1.0 / size, true).plus(round(size - 1, 1.0 / size, false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        Operation operation = problem.operation();
        int size = problem.size();
        boolean isRoot = operation == Operation.REDUCE && rank == problem.root();
        Blocks sums = operation == Operation.REDUCE_SCATTER ? OUTPUT.block(0) : (isRoot ? OUTPUT : SCRATCH).block(rank);
        Plan.Builder plan = Plan.builder(size);
        RelativeRanks relative = new RelativeRanks(size, rank);
        for (int distance = 1; distance < size; distance++) {
            int next = relative.rank(distance);
            int previous = relative.rank(-distance);
            plan.phase(0)
                    .send(next, INPUT.block(next))
                    .receiveReduce(distance == 1 ? INPUT.block(rank) : sums, previous, sums);
            if (operation == Operation.ALL_REDUCE) {
                plan.phase(1).send(next, sums);
            }
            if (operation == Operation.ALL_REDUCE || isRoot) {
                plan.phase(1).receive(previous, OUTPUT.block(previous));
            }
        }
        if (operation == Operation.ALL_REDUCE) {
            plan.phase(1).copy(sums, OUTPUT.block(rank));
        } else if (operation == Operation.REDUCE && !isRoot) {
            plan.phase(1).send(problem.root(), sums);
        }
        return plan;
    }
}
