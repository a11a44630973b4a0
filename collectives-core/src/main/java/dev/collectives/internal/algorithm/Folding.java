package dev.collectives.internal.algorithm;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Plan;
import java.util.stream.IntStream;

/**
 * Adapts a group of any size to an algorithm that needs a power of two, or of another radix.
 *
 * <p>The ranks are split into as many <i>subgroups</i> as the largest power that fits. The first rank of a subgroup is
 * its <i>leader</i>, and the others are its <i>followers</i>. Followers send their input to their leader, only the
 * leaders run the algorithm, and each leader then sends the result to its followers. A subgroup consists of consecutive
 * relative ranks, which preserves the order of the operands.
 */
record Folding(Rotation ranks, Split teams) {

    static Folding of(Rotation ranks, int radix) {
        int leaders = 1;
        while (leaders <= ranks.size() / radix) {
            leaders *= radix;
        }
        return new Folding(ranks, new Split(ranks.size(), leaders));
    }

    int leaders() {
        return teams.parts();
    }

    int teamOf(int rank) {
        return teams.partOf(ranks.position(rank));
    }

    int leader(int team) {
        return ranks.rank(teams.start(team));
    }

    boolean leads(int rank) {
        return leader(teamOf(rank)) == rank;
    }

    /** Returns the other ranks of a leader's subgroup, or none if the rank is not a leader. */
    int[] followers(int rank) {
        int team = teamOf(rank);
        return IntStream.range(1, leads(rank) ? teams.length(team) : 0)
                .map(i -> ranks.rank(teams.start(team) + i))
                .toArray();
    }

    /** Returns the cost of one exchange between the leaders and their followers. */
    Cost cost(double size, boolean reducing) {
        return teams.length(0) == 1 ? Cost.NONE : Algorithm.round(teams.length(0) - 1, size, reducing);
    }

    /**
     * Reduces the {@code own} blocks of each subgroup onto its leader, in phase 0. Returns the blocks that then hold
     * this rank's value.
     */
    Blocks combine(Plan.Builder plan, int rank, Blocks own, Blocks sum) {
        plan.phase(0);
        if (!leads(rank)) {
            plan.send(leader(teamOf(rank)), own);
        }
        Blocks value = own;
        for (int follower : followers(rank)) {
            plan.receiveReduce(value, follower, sum);
            value = sum;
        }
        return value;
    }

    /** Sends each leader's result to its followers. */
    void spread(Plan.Builder plan, int phase, int rank, Blocks result) {
        plan.phase(phase);
        if (!leads(rank)) {
            plan.receive(leader(teamOf(rank)), result);
        }
        for (int follower : followers(rank)) {
            plan.send(follower, result);
        }
    }
}
