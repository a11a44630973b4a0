package dev.collectives.internal.check;

import dev.collectives.internal.algorithm.Collective;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Problem;
import dev.collectives.plan.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts what plans cost, as {@link Cost} defines it. */
public final class CostCount {
    private static final double ROUNDING = 1e-9;

    private CostCount() {}

    /** Throws {@link PlanFault} unless the stated cost is the counted one. */
    public static void require(Cost stated, Problem problem, List<Plan> plans) {
        double blockSize = Collective.of(problem.operation()).isVector()
                ? 1.0 / plans.getFirst().blocks()
                : 1;
        Map<Integer, Cost> busiest = new HashMap<>();
        for (Plan plan : plans) {
            plan.phases().forEach(phase -> busiest.merge(phase.number(), count(phase, blockSize), CostCount::max));
        }
        Cost counted = busiest.values().stream().reduce(Cost.NONE, Cost::plus);
        if (stated.rounds() != counted.rounds()
                || stated.messages() != counted.messages()
                || differ(stated.moved(), counted.moved())
                || differ(stated.reduced(), counted.reduced())) {
            throw new PlanFault("it states " + stated + ", but its plans take " + counted);
        }
    }

    private static Cost count(Plan.Phase phase, double blockSize) {
        int[] messages = new int[2];
        long[] blocks = new long[2];
        long reduced = 0;
        for (Step step : phase.steps()) {
            Transfer transfer = Transfer.of(step);
            if (transfer != null) {
                messages[transfer.sends() ? 0 : 1]++;
                blocks[transfer.sends() ? 0 : 1] += transfer.blocks().count();
            }
            reduced += switch (step) {
                case Step.ReceiveReduce receive -> receive.result().count();
                case Step.Reduce reduce -> reduce.result().count();
                default -> 0;
            };
        }
        int most = Math.max(messages[0], messages[1]);
        return new Cost(Math.min(1, most), most, Math.max(blocks[0], blocks[1]) * blockSize, reduced * blockSize);
    }

    private static Cost max(Cost a, Cost b) {
        return new Cost(
                Math.max(a.rounds(), b.rounds()),
                Math.max(a.messages(), b.messages()),
                Math.max(a.moved(), b.moved()),
                Math.max(a.reduced(), b.reduced()));
    }

    private static boolean differ(double a, double b) {
        return Math.abs(a - b) > ROUNDING * Math.max(1, b);
    }
}
