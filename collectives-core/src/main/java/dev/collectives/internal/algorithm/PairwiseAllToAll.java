package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;

/** A round-robin tournament. Two ranks trade their blocks for each other in one phase, so it needs no scratch in place. */
final class PairwiseAllToAll extends Algorithm {

    PairwiseAllToAll() {
        super("pairwise", Operation.ALL_TO_ALL, Operation.ALL_TO_ALL_V);
    }

    @Override
    Cost costOnMany(Problem problem) {
        return round(1, 1, false).times(rounds(problem.size()));
    }

    @Override
    Plan.Builder planOnMany(Problem problem, int rank) {
        int size = problem.size();
        Plan.Builder plan = Plan.builder(size).copy(INPUT.block(rank), OUTPUT.block(rank));
        for (int round = 0; round < rounds(size); round++) {
            int peer = opponent(rounds(size), round, rank);
            if (peer < size) {
                plan.phase(round).send(peer, INPUT.block(peer)).receive(peer, OUTPUT.block(peer));
            }
        }
        return plan;
    }

    private static int rounds(int size) {
        return (size - 1) | 1;
    }

    /** Ranks whose numbers add up to the round meet. The one left over meets rank {@code rounds}, if there is one. */
    private static int opponent(int rounds, int round, int rank) {
        if (rank == rounds) {
            return (round % 2 == 0 ? round : round + rounds) / 2;
        }
        int peer = Math.floorMod(round - rank, rounds);
        return peer == rank ? rounds : peer;
    }
}
