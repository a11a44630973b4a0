package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * The base of the scans. A subclass plans only the inclusive scan. For an exclusive scan, each rank first sends its
 * input to the next rank, and then all ranks but rank 0 run an inclusive scan on what they received.
 */
abstract class ScanAlgorithm extends AbstractPlanner {

    ScanAlgorithm(String name, Problem.Ordering strictestOrdering) {
        super(name, strictestOrdering, Operation.SCAN, Operation.EXCLUSIVE_SCAN);
    }

    /**
     * Returns the number of rounds of an inclusive scan on {@code size} ranks. Each round moves and reduces one vector.
     */
    abstract int rounds(int size);

    /**
     * Adds an inclusive scan of {@code value} over the ranks from {@code first} on, starting in phase 1. It writes the
     * output of each of those ranks except {@code first}.
     */
    abstract void scan(Plan.Builder plan, int first, int size, int rank, Blocks value);

    @Override
    final Cost multiRankCost(Problem problem) {
        return problem.operation() == Operation.SCAN
                ? round(1, 1, true).times(rounds(problem.size()))
                : round(1, 1, false).plus(round(1, 1, true).times(rounds(problem.size() - 1)));
    }

    @Override
    final Plan.Builder multiRankPlan(Problem problem, int rank) {
        int size = problem.size();
        Plan.Builder plan = Plan.builder(1);
        if (problem.operation() == Operation.SCAN) {
            scan(plan, 0, size, rank, INPUT.block(0));
            return rank == 0 ? plan.phase(1).copy(INPUT.block(0), OUTPUT.block(0)) : plan;
        }
        if (rank < size - 1) {
            plan.send(rank + 1, INPUT.block(0));
        }
        if (rank > 0) {
            plan.receive(rank - 1, OUTPUT.block(0));
            scan(plan, 1, size, rank, OUTPUT.block(0));
        }
        return plan;
    }
}
