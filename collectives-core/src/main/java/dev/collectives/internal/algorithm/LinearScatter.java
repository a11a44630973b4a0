package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;
import java.util.stream.IntStream;

/** The root sends every rank its block. */
final class LinearScatter extends AbstractPlanner {

    LinearScatter() {
        super("linear", Operation.SCATTER, Operation.SCATTER_V);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return round(problem.size() - 1, 1, false);
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        return scatter(Plan.builder(problem.size()), problem.size(), problem.root(), rank, INPUT);
    }

    /** In the present phase, hands out the blocks of the root's {@code source}. */
    static Plan.Builder scatter(Plan.Builder plan, int size, int root, int rank, Blocks.Buffer source) {
        if (rank != root) {
            return plan.receive(root, OUTPUT.block(0));
        }
        IntStream.range(0, size).filter(peer -> peer != rank).forEach(peer -> plan.send(peer, source.block(peer)));
        return plan.copy(source.block(rank), OUTPUT.block(0));
    }
}
