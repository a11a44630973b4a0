package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.OUTPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * A reduce-scatter by recursive halving. In each round, a rank sends half of the blocks that it still holds and reduces
 * the other half, until only its own block is left (see {@link Hypercube}).
 */
final class RecursiveHalvingReduceScatter extends AbstractPlanner {

    RecursiveHalvingReduceScatter() {
        super("recursive-halving", Problem.Ordering.ANY, Operation.REDUCE_SCATTER, Operation.REDUCE_SCATTER_V);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        Hypercube cube = Hypercube.overRanks(problem.size());
        return cube.adapter()
                .cost(problem.size(), true)
                .plus(cube.cost(1, true))
                .plus(cube.adapter().cost(1, false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        Hypercube cube = Hypercube.overRanks(problem.size());
        NonPowerOfTwoAdapter adapter = cube.adapter();
        Plan.Builder plan = Plan.builder(problem.size());
        plan.phase(cube.reduceScatter(plan, rank, SCRATCH));
        if (!adapter.isLeader(rank)) {
            return plan.receive(adapter.leader(adapter.subgroupOf(rank)), OUTPUT.block(0));
        }
        for (int follower : adapter.followers(rank)) {
            plan.send(follower, SCRATCH.block(follower));
        }
        return plan.copy(SCRATCH.block(rank), OUTPUT.block(0));
    }
}
