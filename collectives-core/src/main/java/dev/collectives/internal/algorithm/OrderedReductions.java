package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.SCRATCH;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Plan;

/** Builds reductions that are left folds, so their results have the same bits as a plain loop over the ranks. */
final class OrderedReductions {
    private OrderedReductions() {}

    /**
     * Receives from all other {@code ranks} in the current phase, and reduces their blocks in that order. This rank is
     * {@code ranks[index]}, and contributes {@code own}. The ranks before it are summed in scratch, because {@code own}
     * and {@code result} may be the same memory.
     */
    static void receiveAndReduce(Plan.Builder plan, int[] ranks, int index, Blocks own, Blocks result) {
        Blocks earlier = SCRATCH.blocks(result.first(), result.count());
        if (index == 0) {
            plan.receiveReduce(own, ranks[1], result);
        } else if (index == 1) {
            plan.receiveReduce(ranks[0], own, result);
        } else {
            plan.receive(ranks[0], earlier);
            for (int i = 1; i < index; i++) {
                plan.receiveReduce(earlier, ranks[i], earlier);
            }
            plan.reduce(earlier, own, result);
        }
        for (int i = Math.max(2, index + 1); i < ranks.length; i++) {
            plan.receiveReduce(result, ranks[i], result);
        }
    }

    /**
     * Passes a running {@code sum} from each rank to the next, in {@code size - 1} phases. Rank 0 does not write its
     * {@code sum}.
     */
    static void reduceAlongChain(Plan.Builder plan, int size, int rank, Blocks own, Blocks sum) {
        if (rank > 0) {
            plan.phase(rank - 1).receiveReduce(rank - 1, own, sum);
        }
        if (rank < size - 1) {
            plan.phase(rank).send(rank + 1, rank == 0 ? own : sum);
        }
    }

    static Cost chainCost(int size, double blocks) {
        return AbstractPlanner.round(1, blocks, true).times(size - 1);
    }
}
