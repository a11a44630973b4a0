package dev.collectives.internal.tooling;

import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.CostEstimator;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.engine.exec.BoundPlan;
import dev.collectives.internal.link.Tuning;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A call on one host, with the algorithm that the engine would run for it.
 *
 * @param bytes the length of the vector, or of each block
 */
public record PlannedCall(Problem problem, long bytes, Planner planner, int segmentBytes) {

    /** Throws {@link IllegalArgumentException} if the operation has no such algorithm. */
    public static PlannedCall of(Problem problem, long bytes, @Nullable String algorithm) {
        Operation operation = problem.operation();
        Collective collective = Collective.of(operation);
        AlgorithmCatalog catalog = algorithm == null
                ? AlgorithmCatalog.BUILT_IN
                : new AlgorithmCatalog(List.of(), Map.of(collective.label(), algorithm));
        long carried = operation == Operation.BARRIER ? 0 : bytes;
        PlanCache.AlgorithmChoice choice = new PlanCache(
                        catalog,
                        new CostEstimator(Profile.BUILT_IN, true, Tuning.DEFAULT.segments()),
                        problem.shape(),
                        0)
                .table(operation, problem.root(), problem.ordering())
                .at(collective.selectionBytes(bytes));
        return new PlannedCall(problem, carried, choice.planner(), choice.segmentBytes());
    }

    public BoundPlan planOf(int rank) {
        return BoundPlan.of(problem, planner.plan(problem, rank), segmentBytes, elementBytes(), bytes / elementBytes());
    }

    /** Returns a one-line summary of the call. Any rank's plan will do. */
    public String describe(BoundPlan plan) {
        Collective collective = Collective.of(problem.operation());
        return collective.label() + " by " + AlgorithmCatalog.label(planner) + " on " + problem.size()
                + (problem.size() == 1 ? " rank" : " ranks")
                + (collective.isRooted() ? ", root " + problem.root() : "")
                + (bytes == 0 ? "" : ", %s bytes in elements of %s".formatted(bytes, elementBytes()))
                + (plan.segments() == 1 ? "" : ", the first of " + plan.segments() + " segments");
    }

    /** Returns 8, or the largest of 4, 2 and 1 that divides the length. Blocks are cut only between elements. */
    private int elementBytes() {
        return (int) Long.lowestOneBit(bytes | Double.BYTES);
    }
}
