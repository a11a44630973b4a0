package dev.collectives.test;

import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.check.CostVerifier;
import dev.collectives.internal.check.InvalidPlanException;
import dev.collectives.internal.check.PlanSimulator;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Proves a {@link Planner} correct by running all ranks' plans on symbolic values, with no buffering. It needs no
 * cluster, so it can check more ranks than a test machine could start.
 *
 * <p>It checks that every send is matched; nothing deadlocks; nothing is read before it is written, or overwritten
 * while it is sent; every block ends up in the right place; each rank contributes exactly once, in order where that
 * matters; all ranks of an allreduce compute the same expression; and the cost that the planner states equals the cost
 * counted from its plans.
 */
public final class PlanChecker {
    private PlanChecker() {}

    /**
     * Checks every problem on this shape that the planner applies to, with every root.
     *
     * @throws AssertionError with the first fault found, or if the planner applies to no problem
     */
    public static void check(Planner planner, GroupShape shape) {
        List<Problem> problems = new ArrayList<>();
        for (Operation operation : Operation.values()) {
            Collective collective = Collective.of(operation);
            for (Problem.Ordering ordering :
                    collective.reduces() ? List.of(Problem.Ordering.values()) : List.of(Problem.Ordering.ANY)) {
                IntStream.range(0, collective.isRooted() ? shape.size() : 1)
                        .mapToObj(root -> new Problem(operation, shape, root, ordering))
                        .filter(planner::appliesTo)
                        .forEach(problems::add);
            }
        }
        if (problems.isEmpty()) {
            throw new AssertionError("'" + planner.name() + "' applies to nothing on " + shape);
        }
        problems.forEach(problem -> check(planner, problem));
    }

    /**
     * Checks one problem.
     *
     * @throws AssertionError with the first fault
     */
    public static void check(Planner planner, Problem problem) {
        try {
            if (!planner.appliesTo(problem)) {
                throw new InvalidPlanException("it does not apply");
            }
            List<Plan> plans = IntStream.range(0, problem.size())
                    .mapToObj(rank -> planner.plan(problem, rank))
                    .toList();
            new PlanSimulator(problem, plans).run();
            CostVerifier.require(planner.cost(problem), problem, plans);
        } catch (InvalidPlanException fault) {
            throw new AssertionError(
                    "'%s' fails %s on %s, root %d, ordering %s: %s"
                            .formatted(
                                    AlgorithmCatalog.label(planner),
                                    problem.operation(),
                                    problem.shape(),
                                    problem.root(),
                                    problem.ordering(),
                                    fault.getMessage()),
                    fault);
        }
    }
}
