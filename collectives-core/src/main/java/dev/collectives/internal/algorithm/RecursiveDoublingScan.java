package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * A scan by recursive doubling. In round k, a rank sends its partial sum to the rank 2^k after it, and adds the partial
 * sum of the rank 2^k before it on the left. Each round doubles the number of ranks that a sum covers.
 */
final class RecursiveDoublingScan extends ScanAlgorithm {

    RecursiveDoublingScan() {
        super("recursive-doubling", Problem.Ordering.RANK_ORDER);
    }

    @Override
    int rounds(int size) {
        return ceilLog2(size);
    }

    @Override
    void scan(Plan.Builder plan, int first, int size, int rank, Blocks value) {
        Blocks sum = value;
        for (int distance = 1, phase = 1; distance < size - first; distance *= 2, phase++) {
            if (rank + distance < size) {
                plan.phase(phase).send(rank + distance, sum);
            }
            if (rank - distance >= first) {
                plan.phase(phase).receiveReduce(rank - distance, sum, OUTPUT.block(0));
                sum = OUTPUT.block(0);
            }
        }
    }
}
