package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/**
 * The pairwise exchange. The ranks are paired as in a round-robin tournament, which takes P - 1 rounds if P is even and
 * P rounds if it is odd. Two partners swap their blocks for each other within one phase, so an in-place call needs no
 * scratch.
 */
final class PairwiseAllToAll extends AbstractPlanner {

    PairwiseAllToAll() {
        super("pairwise", Operation.ALL_TO_ALL, Operation.ALL_TO_ALL_V);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return round(1, 1, false).times(rounds(problem.size()));
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        int size = problem.size();
        Plan.Builder plan = Plan.builder(size).copy(INPUT.block(rank), OUTPUT.block(rank));
        for (int round = 0; round < rounds(size); round++) {
            int peer = partner(rounds(size), round, rank);
            if (peer < size) {
                plan.phase(round).send(peer, INPUT.block(peer)).receive(peer, OUTPUT.block(peer));
            }
        }
        return plan;
    }

    private static int rounds(int size) {
        return (size - 1) | 1;
    }

    /**
     * Returns a rank's partner. Two ranks are partners if their sum is {@code round}, modulo {@code rounds}. The rank
     * that would be its own partner gets rank {@code rounds}, which exists only if P is even.
     */
    private static int partner(int rounds, int round, int rank) {
        if (rank == rounds) {
            return (round % 2 == 0 ? round : round + rounds) / 2;
        }
        int peer = Math.floorMod(round - rank, rounds);
        return peer == rank ? rounds : peer;
    }
}
