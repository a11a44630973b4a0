package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;
import java.util.stream.IntStream;

/** Every rank sends its block straight to the root. */
final class LinearGather extends AbstractPlanner {

    LinearGather() {
        super("linear", Operation.GATHER, Operation.GATHER_V);
    }

    @Override
    Cost multiRankCost(Problem problem) {
        return round(problem.size() - 1, 1, false);
    }

    @Override
    Plan.Builder multiRankPlan(Problem problem, int rank) {
        Plan.Builder plan = Plan.builder(problem.size());
        if (rank != problem.root()) {
            return plan.send(problem.root(), INPUT.block(0));
        }
        plan.copy(INPUT.block(0), OUTPUT.block(rank));
        IntStream.range(0, problem.size())
                .filter(peer -> peer != rank)
                .forEach(peer -> plan.receive(peer, OUTPUT.block(peer)));
        return plan;
    }
}
