package dev.collectives.internal.algorithm;

import dev.collectives.internal.cost.LowerEnvelope;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Caches one rank's plans for groups of one shape. It is bounded, a hit allocates nothing, and it is not thread-safe.
 */
public final class PlanCache {
    private static final int SLOTS = 251;

    private final AlgorithmCatalog catalog;
    private final CostEstimator estimator;
    private final GroupShape shape;
    private final int rank;
    private final @Nullable CacheEntry[] slots = new CacheEntry[SLOTS];

    private record CacheEntry(Problem problem, boolean compressed, LowerEnvelope<AlgorithmChoice> envelope) {}

    /** An algorithm with a segment size. Its plan is built on first use. */
    public final class AlgorithmChoice {
        private final CostEstimator.EstimatedAlgorithm candidate;
        private final Problem problem;
        private @Nullable Plan plan;

        private AlgorithmChoice(CostEstimator.EstimatedAlgorithm candidate, Problem problem) {
            this.candidate = candidate;
            this.problem = problem;
        }

        public Planner planner() {
            return candidate.planner();
        }

        public int segmentBytes() {
            return candidate.segmentBytes();
        }

        /**
         * Returns whether only one rank computes each element of an allreduce, in its last reduction into that element. That rank
         * can then divide a mean before it passes it on.
         */
        public boolean hasOwners() {
            return planner() instanceof SharedAllReduce;
        }

        public Plan plan() {
            if (plan == null) {
                plan = planner().plan(problem, rank);
            }
            return plan;
        }
    }

    public PlanCache(AlgorithmCatalog catalog, CostEstimator estimator, GroupShape shape, int rank) {
        this.catalog = catalog;
        this.estimator = estimator;
        this.shape = shape;
        this.rank = rank;
    }

    /** Returns the cheapest choice for each size of the vector, or of one rank's block. */
    public LowerEnvelope<AlgorithmChoice> table(Operation operation, int root, Problem.Ordering ordering) {
        return table(operation, root, ordering, false);
    }

    /** Does the same for an operator that may be compressed. That has one algorithm, whatever the settings force. */
    @SuppressWarnings("EnumOrdinal") // The ordinals only spread keys over the slots.
    public LowerEnvelope<AlgorithmChoice> table(
            Operation operation, int root, Problem.Ordering ordering, boolean compressed) {
        int slot = Math.floorMod(root * 64 + operation.ordinal() * 4 + (compressed ? 3 : ordering.ordinal()), SLOTS);
        CacheEntry entry = slots[slot];
        if (entry == null
                || entry.problem.operation() != operation
                || entry.problem.root() != root
                || entry.problem.ordering() != ordering
                || entry.compressed != compressed) {
            entry = select(new Problem(operation, shape, root, ordering), compressed);
            slots[slot] = entry;
        }
        return entry.envelope;
    }

    private CacheEntry select(Problem problem, boolean compressed) {
        List<Planner> planners = compressed
                ? List.of(CompressedReduction.INSTANCE)
                : catalog.candidates(problem, estimator.sharedMemory());
        List<AlgorithmChoice> choices = planners.stream()
                .flatMap(planner -> estimator.candidates(planner, problem).stream())
                .map(candidate -> new AlgorithmChoice(candidate, problem))
                .toList();
        return new CacheEntry(problem, compressed, new LowerEnvelope<>(choices, choice -> choice.candidate.estimate()));
    }
}
