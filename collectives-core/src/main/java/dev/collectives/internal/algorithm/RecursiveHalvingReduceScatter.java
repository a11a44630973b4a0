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
final class RecursiveHalvingReduceScatter extends Algorithm {

    RecursiveHalvingReduceScatter() {
        super("recursive-halving", Problem.Ordering.ANY, Operation.REDUCE_SCATTER, Operation.REDUCE_SCATTER_V);
    }

    @Override
    Cost costOnMany(Problem problem) {
        Hypercube cube = Hypercube.overRanks(problem.size());
        return cube.folding()
                .cost(problem.size(), true)
                .plus(cube.cost(1, true))
                .plus(cube.folding().cost(1, false));
    }

    @Override
    Plan.Builder planOnMany(Problem problem, int rank) {
        Hypercube cube = Hypercube.overRanks(problem.size());
        Folding folding = cube.folding();
        Plan.Builder plan = Plan.builder(problem.size());
        plan.phase(cube.reduceScatter(plan, rank, SCRATCH));
        if (!folding.leads(rank)) {
            return plan.receive(folding.leader(folding.teamOf(rank)), OUTPUT.block(0));
        }
        for (int follower : folding.followers(rank)) {
            plan.send(follower, SCRATCH.block(follower));
        }
        return plan.copy(SCRATCH.block(rank), OUTPUT.block(0));
    }
}
