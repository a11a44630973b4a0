package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * A pipelined broadcast. The ranks form a chain that starts at the root, and the vector is cut into 16 blocks. Each
 * rank forwards one block while it receives the next, so no rank sends the vector more than once.
 */
final class ChainBroadcast extends AbstractPlanner {
    private static final int BLOCKS = 16;

    ChainBroadcast() {
        super("chain", Operation.BROADCAST);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return round(1, 1.0 / BLOCKS, false).times(problem.size() - 2 + BLOCKS);
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        RelativeRanks ranks = RelativeRanks.of(problem);
        int position = ranks.position(rank);
        Blocks.Buffer data = position == 0 ? INPUT : OUTPUT;
        Plan.Builder plan = Plan.builder(BLOCKS);
        for (int block = 0; block < BLOCKS; block++) {
            if (position > 0) {
                plan.phase(position - 1 + block).receive(ranks.rank(position - 1), data.block(block));
            }
            if (position < problem.size() - 1) {
                plan.phase(position + block).send(ranks.rank(position + 1), data.block(block));
            }
        }
        return plan;
    }
}
