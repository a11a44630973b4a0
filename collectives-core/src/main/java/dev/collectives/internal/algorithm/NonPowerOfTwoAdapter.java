package dev.collectives.internal.algorithm;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Plan;

/**
 * Adapts a group of any size to an algorithm that needs a power of two, or of another radix.
 *
 * <p>The ranks are split into as many <i>subgroups</i> as the largest power that fits. The first rank of a subgroup is
 * its <i>leader</i>, and the others are its <i>followers</i>. Followers send their input to their leader, only the
 * leaders run the algorithm, and each leader then sends the result to its followers. A subgroup consists of consecutive
 * relative ranks, which preserves the order of the operands.
 */
record NonPowerOfTwoAdapter(RelativeRanks ranks, EvenPartition subgroups) {

    static NonPowerOfTwoAdapter of(RelativeRanks ranks, int radix) {
        int leaders = 1;
        while (leaders <= ranks.size() / radix) {
            leaders *= radix;
        }
        return new NonPowerOfTwoAdapter(ranks, new EvenPartition(ranks.size(), leaders));
    }

    int leaderCount() {
        return subgroups.parts();
    }

    int subgroupOf(int rank) {
        return subgroups.partOf(ranks.position(rank));
    }

    int leader(int subgroup) {
        return ranks.rank(subgroups.start(subgroup));
    }

    boolean isLeader(int rank) {
        return leader(subgroupOf(rank)) == rank;
    }

    /** Returns the other ranks of a leader's subgroup, or none if the rank is not a leader. */
    int[] followers(int rank) {
        int subgroup = subgroupOf(rank);
        int[] followers = new int[isLeader(rank) ? subgroups.length(subgroup) - 1 : 0];
        for (int i = 0; i < followers.length; i++) {
            followers[i] = ranks.rank(subgroups.start(subgroup) + 1 + i);
        }
        return followers;
    }

    /** Returns the cost of one exchange between the leaders and their followers. */
    Cost cost(double size, boolean reducing) {
        return subgroups.length(0) == 1 ? Cost.NONE : AbstractPlanner.round(subgroups.length(0) - 1, size, reducing);
    }

    /**
     * Reduces the {@code own} blocks of each subgroup onto its leader, in phase 0. Returns the blocks that then hold
     * this rank's value.
     */
    Blocks reduceToLeaders(Plan.Builder plan, int rank, Blocks own, Blocks sum) {
        plan.phase(0);
        if (!isLeader(rank)) {
            plan.send(leader(subgroupOf(rank)), own);
        }
        Blocks value = own;
        for (int follower : followers(rank)) {
            plan.receiveReduce(value, follower, sum);
            value = sum;
        }
        return value;
    }

    /** Sends each leader's result to its followers. */
    void broadcastToFollowers(Plan.Builder plan, int phase, int rank, Blocks result) {
        plan.phase(phase);
        if (!isLeader(rank)) {
            plan.receive(leader(subgroupOf(rank)), result);
        }
        for (int follower : followers(rank)) {
            plan.send(follower, result);
        }
    }
}
