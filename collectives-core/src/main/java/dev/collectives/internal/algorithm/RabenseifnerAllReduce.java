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
