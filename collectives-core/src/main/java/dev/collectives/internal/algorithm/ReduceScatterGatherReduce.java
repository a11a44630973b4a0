package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.OUTPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * Rabenseifner's reduce: a reduce-scatter by recursive halving, and then a gather to the root (see {@link Hypercube}).
 * The ranks share the work of reducing, so it suits long vectors.
 */
final class ReduceScatterGatherReduce extends AbstractPlanner {

    ReduceScatterGatherReduce() {
        super("reduce-scatter-gather", Problem.Ordering.ANY, Operation.REDUCE);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        Hypercube cube = Hypercube.overVector(RelativeRanks.of(problem));
        double block = 1.0 / cube.adapter().leaderCount();
        return cube.adapter().cost(1, true).plus(cube.cost(block, true)).plus(cube.cost(block, false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        Hypercube cube = Hypercube.overVector(RelativeRanks.of(problem));
        Blocks.Buffer work = rank == problem.root() ? OUTPUT : SCRATCH;
        Plan.Builder plan = Plan.builder(cube.adapter().leaderCount());
        cube.gather(plan, cube.reduceScatter(plan, rank, work), rank, work);
        return plan;
    }
}
