package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * An allreduce by recursive doubling, generalized to any radix. It needs few rounds, so it suits short vectors.
 *
 * <p>Write the ranks as numbers in that radix. There is one round for each digit: a rank exchanges its whole vector
 * with the ranks that differ from it only in that digit, and reduces the vectors in rank order. A higher radix takes
 * fewer rounds and sends more data. {@link NonPowerOfTwoAdapter} handles sizes that are not a power of the radix.
 */
final class RecursiveDoublingAllReduce extends AbstractPlanner implements RadixPlanner {
    private final int radix;

    RecursiveDoublingAllReduce(int radix) {
        super("recursive-doubling", Problem.Ordering.RANK_ORDER, Operation.ALL_REDUCE);
        this.radix = radix;
    }

    @Override
    public int radix() {
        return radix;
    }

    @Override
    Cost multiRankCost(Problem problem) {
        int base = Math.min(radix, problem.size());
        NonPowerOfTwoAdapter adapter = NonPowerOfTwoAdapter.of(RelativeRanks.of(problem), base);
        Cost cost = adapter.cost(1, true).plus(adapter.cost(1, false));
        for (int place = 1; place < adapter.leaderCount(); place *= base) {
            cost = cost.plus(round(base - 1, 1, true));
        }
        return cost;
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int base = Math.min(radix, problem.size());
        NonPowerOfTwoAdapter adapter = NonPowerOfTwoAdapter.of(RelativeRanks.of(problem), base);
        Plan.Builder plan = Plan.builder(1);
        Blocks result = OUTPUT.block(0);
        Blocks value = adapter.reduceToLeaders(plan, rank, INPUT.block(0), result);
        int subgroup = adapter.subgroupOf(rank);
        int phase = 1;
        for (int place = 1; place < adapter.leaderCount(); place *= base, phase++) {
            if (adapter.isLeader(rank)) {
                int digit = subgroup / place % base;
                int[] partners = new int[base];
                plan.phase(phase);
                for (int other = 0; other < base; other++) {
                    partners[other] = adapter.leader(subgroup + (other - digit) * place);
                    if (other != digit) {
                        plan.send(partners[other], value);
                    }
                }
                OrderedReductions.receiveAndReduce(plan, partners, digit, value, result);
                value = result;
            }
        }
        adapter.broadcastToFollowers(plan, phase, rank, result);
        return plan;
    }
}
