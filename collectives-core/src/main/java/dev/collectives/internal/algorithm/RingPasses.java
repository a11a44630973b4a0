package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Plan;

/**
 * The passes that the ring algorithms are built from. A pass has P - 1 rounds. In each round, every rank sends one
 * block to its successor, and receives one from its predecessor.
 */
final class RingPasses {
    private RingPasses() {}

    static Cost cost(int size, double blockSize, boolean reducing) {
        return AbstractPlanner.round(1, blockSize, reducing).times(size - 1);
    }

    /**
     * Adds the reduce-scatter pass. Block i starts at rank i + 1 and goes around the ring, and each rank adds its
     * input. It ends at rank i, in {@code result}.
     */
    static void reduceScatter(Plan.Builder plan, int size, int rank, Blocks.Buffer work, Blocks result) {
        RelativeRanks relative = new RelativeRanks(size, rank);
        for (int step = 0; step < size - 1; step++) {
            int arriving = relative.rank(-2 - step);
            plan.phase(step)
                    .send(relative.rank(1), (step == 0 ? INPUT : work).block(relative.rank(-1 - step)))
                    .receiveReduce(
                            relative.rank(-1), INPUT.block(arriving), arriving == rank ? result : work.block(arriving));
        }
    }

    /**
     * Adds the allgather pass. Each rank's {@code own} block goes around the ring, into the output of every other rank.
     */
    static void allGather(Plan.Builder plan, int firstPhase, int size, int rank, Blocks own) {
        RelativeRanks relative = new RelativeRanks(size, rank);
        for (int step = 0; step < size - 1; step++) {
            plan.phase(firstPhase + step)
                    .send(relative.rank(1), step == 0 ? own : OUTPUT.block(relative.rank(-step)))
                    .receive(relative.rank(-1), OUTPUT.block(relative.rank(-1 - step)));
        }
    }
}
