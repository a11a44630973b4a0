package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;
import java.util.stream.IntStream;

/**
 * An allreduce that moves the least possible data in two rounds, and computes a left fold.
 *
 * <p>The vector is cut into P blocks, and rank i owns block i. In the first round, each rank sends every block to its
 * owner, which reduces them in rank order. In the second, each owner sends its result to all other ranks.
 */
final class DirectAllReduce extends AbstractPlanner {

    DirectAllReduce() {
        super("direct", Problem.Ordering.LEFT_FOLD, Operation.ALL_REDUCE);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        int size = problem.size();
        return round(size - 1, 1.0 / size, true).plus(round(size - 1, 1.0 / size, false));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int size = problem.size();
        Plan.Builder plan = Plan.builder(size);
        OrderedReductions.receiveAndReduce(
                plan, IntStream.range(0, size).toArray(), rank, INPUT.block(rank), OUTPUT.block(rank));
        // Each rank starts with its own successor, so that they do not all send to rank 0 at once.
        for (int distance = 1; distance < size; distance++) {
            int peer = (rank + distance) % size;
            plan.phase(0).send(peer, INPUT.block(peer));
            plan.phase(1).send(peer, OUTPUT.block(rank)).receive(peer, OUTPUT.block(peer));
        }
        return plan;
    }
}
