package dev.collectives.internal.algorithm;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * The dissemination barrier. In round k, a rank signals the rank 2^k after it, and waits for the rank 2^k before it.
 * Each round doubles the number of ranks that it knows to have entered, so ceil(log2 P) rounds cover all.
 */
final class DisseminationBarrier extends AbstractPlanner {

    DisseminationBarrier() {
        super("dissemination", Operation.BARRIER);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return round(1, 0, false).times(ceilLog2(problem.size()));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        RelativeRanks relative = new RelativeRanks(problem.size(), rank);
        Plan.Builder plan = Plan.builder(1);
        for (int phase = 0; phase < ceilLog2(problem.size()); phase++) {
            plan.phase(phase)
                    .send(relative.rank(1 << phase), Blocks.NONE)
                    .receive(relative.rank(-(1 << phase)), Blocks.NONE);
        }
        return plan;
    }
}
