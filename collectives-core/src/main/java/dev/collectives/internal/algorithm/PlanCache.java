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

    private final Catalog catalog;
    private final Pricing pricing;
    private final GroupShape shape;
    private final int rank;
    private final @Nullable Table[] slots = new Table[SLOTS];

    private record Table(Problem problem, LowerEnvelope<Choice> envelope) {}

    /** An algorithm with a segment size. Its plan is built on first use. */
    public final class Choice {
        private final Pricing.Candidate candidate;
        private final Problem problem;
        private @Nullable Plan plan;

        private Choice(Pricing.Candidate candidate, Problem problem) {
            this.candidate = candidate;
            this.problem = problem;
        }

        public Planner planner() {
            return candidate.planner();
        }

        public int segmentBytes() {
            return candidate.segmentBytes();
        }

        public Plan plan() {
            if (plan == null) {
                plan = planner().plan(problem, rank);
            }
            return plan;
        }
    }

    public PlanCache(Catalog catalog, Pricing pricing, GroupShape shape, int rank) {
        this.catalog = catalog;
        this.pricing = pricing;
        this.shape = shape;
        this.rank = rank;
    }

    /** Returns the cheapest choice for each size of the vector, or of one rank's block. */
    @SuppressWarnings("EnumOrdinal") // The ordinals only spread keys over the slots.
    public LowerEnvelope<Choice> table(Operation operation, int root, Problem.Ordering ordering) {
        int slot = Math.floorMod(root * 48 + operation.ordinal() * 3 + ordering.ordinal(), SLOTS);
        Table table = slots[slot];
        if (table == null
                || table.problem.operation() != operation
                || table.problem.root() != root
                || table.problem.ordering() != ordering) {
            table = select(new Problem(operation, shape, root, ordering));
            slots[slot] = table;
        }
        return table.envelope;
    }

    private Table select(Problem problem) {
        List<Choice> choices = catalog.candidates(problem).stream()
                .flatMap(planner -> pricing.candidates(planner, problem).stream())
                .map(candidate -> new Choice(candidate, problem))
                .toList();
        return new Table(problem, new LowerEnvelope<>(choices, choice -> choice.candidate.estimate()));
    }
}
