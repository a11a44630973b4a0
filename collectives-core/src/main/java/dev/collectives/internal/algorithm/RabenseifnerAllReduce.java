package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * Rabenseifner's allreduce: a reduce-scatter by recursive halving, and then an allgather by recursive doubling (see
 * {@link Hypercube}). If P is a power of two, it moves the least possible data in 2 log2 P rounds.
 */
final class RabenseifnerAllReduce extends AbstractPlanner {

    RabenseifnerAllReduce() {
        super("rabenseifner", Problem.Ordering.ANY, Operation.ALL_REDUCE);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        Hypercube cube = Hypercube.overVector(RelativeRanks.of(problem));
        NonPowerOfTwoAdapter adapter = cube.adapter();
        double block = 1.0 / adapter.leaderCount();
        return adapter.cost(1, true)
                .plus(cube.cost(block, true))
                .plus(cube.cost(block, false))
                .plus(adapter.cost(1, false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        Hypercube cube = Hypercube.overVector(RelativeRanks.of(problem));
        Plan.Builder plan = Plan.builder(cube.adapter().leaderCount());
        cube.allGather(plan, cube.reduceScatter(plan, rank, OUTPUT), rank);
        return plan;
    }
}
