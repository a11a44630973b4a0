package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * Bruck's all-to-all, which takes ceil(log2 P) rounds and moves about half of the blocks in each. It suits small
 * blocks.
 *
 * <p>A block's <i>distance</i> is its destination minus its source, modulo P. Each rank first copies its blocks into
 * scratch, indexed by distance. There is one round for each bit of the distance: a rank packs all blocks whose distance
 * has that bit into one message, sends it that many ranks ahead, and unpacks what it receives into the same slots.
 * After the last round every block has travelled its whole distance, and a local copy sorts the blocks by source.
 */
final class BruckAllToAll extends AbstractPlanner {

    BruckAllToAll() {
        super("bruck", Operation.ALL_TO_ALL);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        Cost cost = Cost.NONE;
        for (int bit = 1; bit < problem.size(); bit *= 2) {
            cost = cost.plus(round(1, countWithBit(problem.size(), bit), false));
        }
        return cost;
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int size = problem.size();
        RelativeRanks relative = new RelativeRanks(size, rank);
        Plan.Builder plan = Plan.builder(size);
        for (RelativeRanks.RankRange range : relative.ranges(0, size)) {
            plan.copy(INPUT.blocks(range.firstRank(), range.count()), SCRATCH.blocks(range.offset(), range.count()));
        }
        int phase = 1;
        for (int bit = 1; bit < size; bit *= 2) {
            int count = countWithBit(size, bit);
            Blocks moving = SCRATCH.blocks(bit, count).strided(bit, 2 * bit);
            Blocks packed = SCRATCH.blocks(size, count);
            plan.phase(phase++).copy(moving, packed);
            plan.phase(phase++).send(relative.rank(bit), packed).receive(relative.rank(-bit), packed);
            plan.phase(phase++).copy(packed, moving);
        }
        // The block in slot d has come from the rank d before this one.
        int after = size - 1 - rank;
        return plan.phase(phase)
                .copy(SCRATCH.blocks(0, rank + 1), OUTPUT.blocks(rank, rank + 1).strided(1, -1))
                .copy(
                        SCRATCH.blocks(rank + 1, after),
                        OUTPUT.blocks(size - 1, after).strided(1, -1));
    }

    /** Returns how many of the distances below {@code size} have {@code bit} set. */
    private static int countWithBit(int size, int bit) {
        return size / (2 * bit) * bit + Math.max(0, size % (2 * bit) - bit);
    }
}
