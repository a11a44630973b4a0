package dev.collectives.internal.tooling;

import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.CostEstimator;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.engine.exec.BoundPlan;
import dev.collectives.internal.link.Tuning;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A call on one host, with the algorithm that the engine would run for it. It shows each rank's plan without a world. */
public final class PlannedCall {
    /** One message to or from a peer. The {@code plan} command prints these components as JSON. */
    public record PeerBytes(int peer, long bytes) {}

    /** What a rank sends and receives in one phase. The {@code plan} command prints these components as JSON. */
    public record PhaseTransfers(List<PeerBytes> send, List<PeerBytes> receive) {}

    private final Problem problem;
    private final long bytes;
    private final Planner planner;
    private final int segmentBytes;

    /**
     * Selects the algorithm by the built-in profile.
     *
     * @param bytes the length of the vector, or of each block
     * @param algorithm the algorithm to force, or null for the cheapest
     * @throws IllegalArgumentException if the operation has no such algorithm
     */
    public PlannedCall(Operation operation, int ranks, int root, long bytes, @Nullable String algorithm) {
        problem = new Problem(operation, GroupShape.onOneHost(ranks), root, Problem.Ordering.ANY);
        Collective collective = Collective.of(operation);
        AlgorithmCatalog catalog = algorithm == null
                ? AlgorithmCatalog.BUILT_IN
                : new AlgorithmCatalog(List.of(), Map.of(collective.label(), algorithm));
        this.bytes = operation == Operation.BARRIER ? 0 : bytes;
        PlanCache.AlgorithmChoice choice = new PlanCache(
                        catalog,
                        new CostEstimator(Profile.BUILT_IN, true, Tuning.DEFAULT.segments()),
                        problem.shape(),
                        0)
                .table(operation, problem.root(), problem.ordering())
                .at(collective.selectionBytes(bytes));
        planner = choice.planner();
        segmentBytes = choice.segmentBytes();
    }

    /** Returns a rank's plan as a table, with one action on each line. */
    public String table(int rank) {
        return PlanTable.of(planOf(rank));
    }

    /** Returns all ranks' messages in Graphviz's DOT language, with one rank shaded unless that is null. */
    public String graphviz(@Nullable Integer highlighted) {
        return PlanGraph.of(this, problem.size(), highlighted);
    }

    /** Returns a rank's messages, and leaves out the phases that have only local work. */
    public List<PhaseTransfers> transfers(int rank) {
        return planOf(rank).phases().stream()
                .map(phase -> new PhaseTransfers(
                        messages(phase, BoundPlan.Kind.SEND::equals), messages(phase, BoundPlan.Kind::receives)))
                .filter(phase -> !phase.send.isEmpty() || !phase.receive.isEmpty())
                .toList();
    }

    /** Returns a one-line summary of the call. */
    public String describe() {
        long segments = planOf(0).segments();
        Collective collective = Collective.of(problem.operation());
        return collective.label() + " by " + AlgorithmCatalog.label(planner) + " on " + problem.size()
                + (problem.size() == 1 ? " rank" : " ranks")
                + (collective.isRooted() ? ", root " + problem.root() : "")
                + (bytes == 0 ? "" : ", %s bytes in elements of %s".formatted(bytes, elementBytes()))
                + (segments == 1 ? "" : ", the first of " + segments + " segments");
    }

    BoundPlan planOf(int rank) {
        return BoundPlan.of(problem, planner.plan(problem, rank), segmentBytes, elementBytes(), bytes / elementBytes());
    }

    private static List<PeerBytes> messages(BoundPlan.Phase phase, Predicate<BoundPlan.Kind> wanted) {
        return phase.actions().stream()
                .filter(action -> wanted.test(action.kind()))
                .map(action -> new PeerBytes(action.peer(), action.bytes()))
                .toList();
    }

    /** Returns 8, or the largest of 4, 2 and 1 that divides the length. Blocks are cut only between elements. */
    private int elementBytes() {
        return (int) Long.lowestOneBit(bytes | Double.BYTES);
    }
}
