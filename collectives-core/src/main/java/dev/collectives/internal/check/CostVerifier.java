package dev.collectives.internal.check;

import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.cost.CostCounter;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;
import java.util.List;

/** Compares the cost that a planner states with the cost counted from its plans. */
public final class CostVerifier {
    private static final double ROUNDING = 1e-9;

    private CostVerifier() {}

    /** Throws {@link InvalidPlanException} unless the stated cost equals the counted one. */
    public static void require(Cost stated, Problem problem, List<Plan> plans) {
        Cost counted = CostCounter.of(
                plans.stream(),
                Collective.of(problem.operation()).isVector()
                        ? 1.0 / plans.getFirst().blocks()
                        : 1);
        if (stated.rounds() != counted.rounds()
                || stated.messages() != counted.messages()
                || differ(stated.moved(), counted.moved())
                || differ(stated.reduced(), counted.reduced())) {
            throw new InvalidPlanException("it states " + stated + ", but its plans take " + counted);
        }
    }

    private static boolean differ(double a, double b) {
        return Math.abs(a - b) > ROUNDING * Math.max(1, b);
    }
}
