package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Plan;
import java.util.stream.IntStream;

/**
 * Halving and doubling among a power of two of leaders, each of which owns one part of the blocks.
 *
 * @param parts the blocks of each leader
 */
record Hypercube(Folding folding, Split parts) {

    /** For a vector, which is cut into a block for each leader. */
    static Hypercube overVector(Rotation ranks) {
        Folding folding = Folding.of(ranks, 2);
        return new Hypercube(folding, new Split(folding.leaders(), folding.leaders()));
    }

    /** For a block per rank: a leader owns those of its team. */
    static Hypercube overRanks(int size) {
        Folding folding = Folding.of(new Rotation(size, 0), 2);
        return new Hypercube(folding, folding.teams());
    }

    int dimensions() {
        return Integer.numberOfTrailingZeros(folding.leaders());
    }

    /** One pass of halving, of doubling or of gathering. */
    Cost cost(double blockSize, boolean reducing) {
        return IntStream.range(0, dimensions())
                .mapToObj(dimension -> Algorithm.round(1, parts.start(1 << dimension) * blockSize, reducing))
                .reduce(Cost.NONE, Cost::plus);
    }

    /**
     * Folds the input onto the leaders. Then each keeps half of its blocks and trades away the other half, until its
     * {@code work} holds the result for its own part. Returns the next free phase.
     */
    int reduceScatter(Plan.Builder plan, int rank, Blocks.Buffer work) {
        Blocks.Buffer from = folding.combine(plan, rank, INPUT.blocks(0, parts.total()), work.blocks(0, parts.total()))
                .buffer();
        int team = folding.teamOf(rank);
        for (int step = 0; step < dimensions() && folding.leads(rank); step++, from = work) {
            int width = folding.leaders() >> (step + 1);
            int peer = folding.leader(team ^ width);
            plan.phase(1 + step)
                    .send(peer, around(from, team ^ width, width))
                    .receiveReduce(around(from, team, width), peer, around(work, team, width));
        }
        return 1 + dimensions();
    }

    /** Leaders trade all that they have, doubling it each time, and then tell their followers. */
    void allGather(Plan.Builder plan, int firstPhase, int rank) {
        int team = folding.teamOf(rank);
        for (int step = 0; step < dimensions() && folding.leads(rank); step++) {
            int width = 1 << step;
            int peer = folding.leader(team ^ width);
            plan.phase(firstPhase + step)
                    .send(peer, around(OUTPUT, team, width))
                    .receive(peer, around(OUTPUT, team ^ width, width));
        }
        folding.spread(plan, firstPhase + dimensions(), rank, OUTPUT.blocks(0, parts.total()));
    }

    /** As {@link #allGather}, but only towards the first leader. */
    void gather(Plan.Builder plan, int firstPhase, int rank, Blocks.Buffer work) {
        int team = folding.teamOf(rank);
        for (int step = 0; step < dimensions() && folding.leads(rank); step++) {
            int width = 1 << step;
            int peer = folding.leader(team ^ width);
            if ((team & width) != 0) {
                plan.phase(firstPhase + step).send(peer, around(work, team, width));
                return;
            }
            plan.phase(firstPhase + step).receive(peer, around(work, team ^ width, width));
        }
    }

    /** The parts of the aligned group of {@code width} leaders that a team is in. */
    private Blocks around(Blocks.Buffer buffer, int team, int width) {
        int first = team & -width;
        return buffer.blocks(parts.start(first), parts.start(first + width) - parts.start(first));
    }
}
