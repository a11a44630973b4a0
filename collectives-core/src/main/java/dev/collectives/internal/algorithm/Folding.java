package dev.collectives.internal.algorithm;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Plan;
import java.util.stream.IntStream;

/**
 * Fits any group to an algorithm that needs a power of its radix. Neighbouring positions form teams, and each team's first
 * rank takes part for it. That keeps the order of the ranks.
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

    /** The other ranks of a leader's team; none for a rank that does not lead. */
    int[] followers(int rank) {
        int team = teamOf(rank);
        return IntStream.range(1, leads(rank) ? teams.length(team) : 0)
                .map(i -> ranks.rank(teams.start(team) + i))
                .toArray();
    }

    /** One exchange between the leaders and their followers. */
    Cost cost(double size, boolean reducing) {
        return teams.length(0) == 1 ? Cost.NONE : Algorithm.round(teams.length(0) - 1, size, reducing);
    }

    /** In phase 0, combines each team's {@code own} blocks on its leader. Returns where this rank's value then is. */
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

    /** Gives each leader's result to its followers. */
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
