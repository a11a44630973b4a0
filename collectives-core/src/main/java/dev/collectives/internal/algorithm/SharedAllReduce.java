package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;
import java.util.stream.IntStream;

/**
 * An allreduce through shared memory, which computes a left fold. The vector is cut into P blocks, and rank i owns block
 * i. Each rank sends every other block to its owner, which reduces them in rank order.
 *
 * <p>The owner then writes its result once, and all others read it there. If there is only one other, the owner writes
 * it over that rank's contribution, whose cache lines it has just fetched.
 */
final class SharedAllReduce extends SharedAlgorithm {

    SharedAllReduce() {
        super(Operation.ALL_REDUCE);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        int size = problem.size();
        Cost results = size == 2 ? new Cost(1, 0, 0, 0) : round(size - 1, 1.0 / size, false);
        return round(size - 1, 1.0 / size, true).plus(results);
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int size = problem.size();
        Plan.Builder plan = Plan.builder(size);
        if (size == 2) {
            int peer = 1 - rank;
            plan.sendForReply(peer, INPUT.block(peer), OUTPUT.block(peer));
            return peer < rank
                    ? plan.reduceAndReply(peer, INPUT.block(rank), OUTPUT.block(rank))
                    : plan.reduceAndReply(INPUT.block(rank), peer, OUTPUT.block(rank));
        }
        OrderedReductions.receiveAndReduce(
                plan, IntStream.range(0, size).toArray(), rank, INPUT.block(rank), OUTPUT.block(rank));
        for (int peer : others(size, rank)) {
            plan.phase(0).send(peer, INPUT.block(peer));
            plan.phase(1).receive(peer, OUTPUT.block(peer));
        }
        return plan.phase(1).multicast(others(size, rank), OUTPUT.block(rank));
    }
}
