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
final class RecursiveDoublingAllGather extends Algorithm {

    RecursiveDoublingAllGather() {
        super("recursive-doubling", Operation.ALL_GATHER, Operation.ALL_GATHER_V);
    }

    @Override
    Cost costOnMany(Problem problem) {
        Hypercube cube = Hypercube.overRanks(problem.size());
        return cube.folding()
                .cost(1, false)
                .plus(cube.cost(1, false))
                .plus(cube.folding().cost(problem.size(), false));
    }

    @Override
    Plan.Builder planOnMany(Problem problem, int rank) {
        Hypercube cube = Hypercube.overRanks(problem.size());
        Folding folding = cube.folding();
        Plan.Builder plan = Plan.builder(problem.size());
        if (folding.leads(rank)) {
            plan.copy(INPUT.block(0), OUTPUT.block(rank));
        } else {
            plan.send(folding.leader(folding.teamOf(rank)), INPUT.block(0));
        }
        for (int follower : folding.followers(rank)) {
            plan.receive(follower, OUTPUT.block(follower));
        }
        cube.allGather(plan, 1, rank);
        return plan;
    }
}
