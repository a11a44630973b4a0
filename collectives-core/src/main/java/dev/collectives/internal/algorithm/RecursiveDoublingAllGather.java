package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * An allgather by recursive doubling. Pairs of ranks at distances 1, 2, 4 and so on exchange all the blocks that they
 * hold (see {@link Hypercube}).
 */
final class RecursiveDoublingAllGather extends AbstractPlanner {

    RecursiveDoublingAllGather() {
        super("recursive-doubling", Operation.ALL_GATHER, Operation.ALL_GATHER_V);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        Hypercube cube = Hypercube.overRanks(problem.size());
        return cube.adapter()
                .cost(1, false)
                .plus(cube.cost(1, false))
                .plus(cube.adapter().cost(problem.size(), false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        Hypercube cube = Hypercube.overRanks(problem.size());
        NonPowerOfTwoAdapter adapter = cube.adapter();
        Plan.Builder plan = Plan.builder(problem.size());
        if (adapter.isLeader(rank)) {
            plan.copy(INPUT.block(0), OUTPUT.block(rank));
        } else {
            plan.send(adapter.leader(adapter.subgroupOf(rank)), INPUT.block(0));
        }
        for (int follower : adapter.followers(rank)) {
            plan.receive(follower, OUTPUT.block(follower));
        }
        cube.allGather(plan, 1, rank);
        return plan;
    }
}
