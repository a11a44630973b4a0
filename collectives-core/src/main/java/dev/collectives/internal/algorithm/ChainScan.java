package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * A scan that computes a left fold. Each rank receives the prefix sum of the rank before it, adds its own vector, and
 * passes the result on.
 */
final class ChainScan extends ScanAlgorithm {

    ChainScan() {
        super("chain", Problem.Ordering.LEFT_FOLD);
    }

    @Override
    int rounds(int size) {
        return size - 1;
    }

    @Override
    void scan(Plan.Builder plan, int first, int size, int rank, Blocks value) {
        if (rank > first) {
            plan.phase(rank).receiveReduce(rank - 1, value, OUTPUT.block(0));
        }
        if (rank < size - 1) {
            plan.phase(rank + 1).send(rank + 1, rank == first ? value : OUTPUT.block(0));
        }
    }
}
