package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * Bruck's allgather, which takes ceil(log2 P) rounds for any P.
 *
 * <p>A rank always holds the blocks of a run of ranks that starts with itself, modulo P. If that run has length k, the
 * rank sends it to the rank k before it, and receives the next k blocks from the rank k after it, which doubles the
 * run. The last round moves only the blocks that are still missing. Unlike in the textbook version, blocks go straight
 * to their places in the output. That saves the final rotation, but a run that wraps around the last rank takes two
 * messages.
 */
final class BruckAllGather extends AbstractPlanner {

    BruckAllGather() {
        super("bruck", Operation.ALL_GATHER, Operation.ALL_GATHER_V);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        Cost cost = Cost.NONE;
        for (int held = 1; held < problem.size(); held *= 2) {
            int count = Math.min(held, problem.size() - held);
            cost = cost.plus(new Cost(1, Math.min(2, count), count, 0));
        }
        return cost;
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int size = problem.size();
        RelativeRanks relative = new RelativeRanks(size, rank);
        Plan.Builder plan = Plan.builder(size).copy(INPUT.block(0), OUTPUT.block(rank));
        for (int held = 1, phase = 0; held < size; held *= 2, phase++) {
            int count = Math.min(held, size - held);
            plan.phase(phase);
            for (RelativeRanks.RankRange range : relative.ranges(0, count)) {
                plan.send(
                        relative.rank(-held),
                        held == 1 ? INPUT.block(0) : OUTPUT.blocks(range.firstRank(), range.count()));
            }
            for (RelativeRanks.RankRange range : relative.ranges(held, count)) {
                plan.receive(relative.rank(held), OUTPUT.blocks(range.firstRank(), range.count()));
            }
        }
        return plan;
    }
}
