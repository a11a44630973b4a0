package dev.collectives.internal.check;

import dev.collectives.plan.Operation;
import dev.collectives.plan.Problem;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Checks that each rank's output holds what the operation defines. */
final class ResultVerifier {
    private final Problem problem;
    private final SymbolicValues values;
    private long @Nullable [] firstOutput;
    private long lastProved = -1;

    ResultVerifier(Problem problem, SymbolicValues values) {
        this.problem = problem;
        this.values = values;
    }

    void require(int rank, long[] output, BitSet knownEntered) {
        if (problem.operation() == Operation.BARRIER && knownEntered.cardinality() < problem.size()) {
            throw new InvalidPlanException(
                    "rank " + rank + " can leave before rank " + knownEntered.nextClearBit(0) + " has entered");
        }
        if (problem.operation() == Operation.ALL_REDUCE && firstOutput != null && Arrays.equals(output, firstOutput)) {
            return;
        }
        for (int block = 0; block < output.length; block++) {
            try {
                requireBlock(rank, block, output[block]);
            } catch (InvalidPlanException fault) {
                throw new InvalidPlanException(
                        "in block " + block + " of rank " + rank + "'s output, " + fault.getMessage());
            }
        }
        if (problem.operation() == Operation.ALL_REDUCE && firstOutput != null) {
            throw new InvalidPlanException(
                    "ranks 0 and " + rank + " compute different expressions, and so may get different bits");
        }
        firstOutput = output;
    }

    private void requireBlock(int rank, int block, long value) {
        switch (problem.operation()) {
            case BARRIER -> throw new InvalidPlanException("there is no output");
            case BROADCAST -> requireCopy(value, block, problem.root());
            case GATHER, GATHER_V, ALL_GATHER, ALL_GATHER_V -> requireCopy(value, 0, block);
            case SCATTER, SCATTER_V -> requireCopy(value, rank, problem.root());
            case ALL_TO_ALL, ALL_TO_ALL_V -> requireCopy(value, rank, block);
            case REDUCE, ALL_REDUCE -> requireReduction(value, block, problem.size());
            case REDUCE_SCATTER, REDUCE_SCATTER_V -> requireReduction(value, rank, problem.size());
            case SCAN -> requireReduction(value, block, rank + 1);
            case EXCLUSIVE_SCAN -> {
                if (rank > 0) {
                    requireReduction(value, block, rank);
                } else if (value != SymbolicValues.UNWRITTEN) {
                    throw new InvalidPlanException("something is written");
                }
            }
        }
    }

    private static void requireCopy(long value, int block, int rank) {
        requireFrom(value, block);
        if (SymbolicValues.expression(value) != rank) {
            throw new InvalidPlanException("the data is not rank " + rank + "'s");
        }
    }

    private void requireReduction(long value, int block, int ranks) {
        requireFrom(value, block);
        long claim = SymbolicValues.of(ranks, SymbolicValues.expression(value));
        if (claim != lastProved) {
            values.requireReduction(SymbolicValues.expression(value), ranks, problem.ordering());
            if (values.roundings(SymbolicValues.expression(value)) > 2) {
                throw new InvalidPlanException("a value is rounded more than twice");
            }
            lastProved = claim;
        }
    }

    private static void requireFrom(long value, int block) {
        if (value == SymbolicValues.UNWRITTEN) {
            throw new InvalidPlanException("nothing is written");
        }
        if (SymbolicValues.block(value) != block) {
            throw new InvalidPlanException(
                    "the data is from block " + SymbolicValues.block(value) + " and not " + block);
        }
    }
}
