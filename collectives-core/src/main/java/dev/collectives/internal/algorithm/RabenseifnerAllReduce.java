package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/** A reduce-scatter by halving, then an allgather by doubling: the least data, in logarithmic rounds. */
final class RabenseifnerAllReduce extends Algorithm {

    RabenseifnerAllReduce() {
        super("rabenseifner", Problem.Ordering.ANY, Operation.ALL_REDUCE);
    }

    @Override
    Cost costOnMany(Problem problem) {
        Hypercube cube = Hypercube.overVector(Rotation.of(problem));
        Folding folding = cube.folding();
        double block = 1.0 / folding.leaders();
        return folding.cost(1, true)
                .plus(cube.cost(block, true))
                .plus(cube.cost(block, false))
                .plus(folding.cost(1, false));
    }

    @Override
    Plan.Builder planOnMany(Problem problem, int rank) {
        Hypercube cube = Hypercube.overVector(Rotation.of(problem));
        Plan.Builder plan = Plan.builder(cube.folding().leaders());
        cube.allGather(plan, cube.reduceScatter(plan, rank, OUTPUT), rank);
        return plan;
    }
}
