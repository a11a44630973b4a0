package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Plan;

/**
 * Recursive halving and recursive doubling.
 *
 * <p>The leaders that {@link NonPowerOfTwoAdapter} picks are the corners of a hypercube, and each owns one <i>part</i>
 * of the blocks. In each round, a leader exchanges with the leader whose index differs in one bit. Halving goes from
 * the highest bit to the lowest: a leader sends the half of its blocks that belongs on its partner's side, and reduces
 * the other half with what it receives. Doubling goes from the lowest bit to the highest: partners exchange all the
 * parts that they hold.
 *
 * @param parts assigns the blocks to the leaders
 */
record Hypercube(NonPowerOfTwoAdapter adapter, EvenPartition parts) {

    /** Returns the hypercube for a vector, which is cut into one block for each leader. */
    static Hypercube overVector(RelativeRanks ranks) {
        NonPowerOfTwoAdapter adapter = NonPowerOfTwoAdapter.of(ranks, 2);
        return new Hypercube(adapter, new EvenPartition(adapter.leaderCount(), adapter.leaderCount()));
    }

    /**
     * Returns the hypercube for an operation with one block for each rank. A leader owns the blocks of its subgroup.
     */
    static Hypercube overRanks(int size) {
        NonPowerOfTwoAdapter adapter = NonPowerOfTwoAdapter.of(new RelativeRanks(size, 0), 2);
        return new Hypercube(adapter, adapter.subgroups());
    }

    int dimensions() {
        return Integer.numberOfTrailingZeros(adapter.leaderCount());
    }

    /** Returns the cost of one pass of halving, doubling or gathering. */
    Cost cost(double blockSize, boolean reducing) {
        Cost cost = Cost.NONE;
        for (int dimension = 0; dimension < dimensions(); dimension++) {
            cost = cost.plus(AbstractPlanner.round(1, parts.start(1 << dimension) * blockSize, reducing));
        }
        return cost;
    }

    /**
     * Reduces the inputs onto the leaders, and then halves until each leader's {@code work} holds the result for its
     * own part. Returns the next free phase.
     */
    int reduceScatter(Plan.Builder plan, int rank, Blocks.Buffer work) {
        Blocks.Buffer from = adapter.reduceToLeaders(
                        plan, rank, INPUT.blocks(0, parts.total()), work.blocks(0, parts.total()))
                .buffer();
        int subgroup = adapter.subgroupOf(rank);
        for (int step = 0; step < dimensions() && adapter.isLeader(rank); step++, from = work) {
            int width = adapter.leaderCount() >> (step + 1);
            int peer = adapter.leader(subgroup ^ width);
            plan.phase(1 + step)
                    .send(peer, subcubeBlocks(from, subgroup ^ width, width))
                    .receiveReduce(subcubeBlocks(from, subgroup, width), peer, subcubeBlocks(work, subgroup, width));
        }
        return 1 + dimensions();
    }

    /** Doubles until every leader holds all parts. The leaders then send the result to their followers. */
    void allGather(Plan.Builder plan, int firstPhase, int rank) {
        int subgroup = adapter.subgroupOf(rank);
        for (int step = 0; step < dimensions() && adapter.isLeader(rank); step++) {
            int width = 1 << step;
            int peer = adapter.leader(subgroup ^ width);
            plan.phase(firstPhase + step)
                    .send(peer, subcubeBlocks(OUTPUT, subgroup, width))
                    .receive(peer, subcubeBlocks(OUTPUT, subgroup ^ width, width));
        }
        adapter.broadcastToFollowers(plan, firstPhase + dimensions(), rank, OUTPUT.blocks(0, parts.total()));
    }

    /** Doubles as {@link #allGather} does, but sends only towards the first leader. */
    void gather(Plan.Builder plan, int firstPhase, int rank, Blocks.Buffer work) {
        int subgroup = adapter.subgroupOf(rank);
        for (int step = 0; step < dimensions() && adapter.isLeader(rank); step++) {
            int width = 1 << step;
            int peer = adapter.leader(subgroup ^ width);
            if ((subgroup & width) != 0) {
                plan.phase(firstPhase + step).send(peer, subcubeBlocks(work, subgroup, width));
                return;
            }
            plan.phase(firstPhase + step).receive(peer, subcubeBlocks(work, subgroup ^ width, width));
        }
    }

    /**
     * Returns the blocks that a subcube owns: the aligned run of {@code width} leaders that includes this subgroup's.
     */
    private Blocks subcubeBlocks(Blocks.Buffer buffer, int subgroup, int width) {
        int first = subgroup & -width;
        return buffer.blocks(parts.start(first), parts.start(first + width) - parts.start(first));
    }
}
