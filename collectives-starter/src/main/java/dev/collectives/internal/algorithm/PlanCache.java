package dev.collectives.internal.algorithm;

import dev.collectives.internal.cost.CostModel;
import dev.collectives.internal.cost.LowerEnvelope;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import org.jspecify.annotations.Nullable;

/** One rank's plans for one group. It is bounded, and a hit allocates nothing. Not thread-safe. */
public final class PlanCache {
    private static final int SLOTS = 251;

    private final Catalog catalog;
    private final CostModel model;
    private final GroupShape shape;
    private final int rank;
    private final @Nullable Choice[] slots = new Choice[SLOTS];

    public PlanCache(Catalog catalog, CostModel model, GroupShape shape, int rank) {
        this.catalog = catalog;
        this.model = model;
        this.shape = shape;
        this.rank = rank;
    }

    /** The cheapest plan for a vector, or a block per rank, of so many bytes. */
    public Plan plan(Operation operation, int root, Problem.Ordering ordering, long bytes) {
        Choice choice = choice(operation, root, ordering);
        int index = choice.envelope.indexAt(bytes);
        Plan plan = choice.plans[index];
        if (plan == null) {
            plan = choice.envelope.winners().get(index).plan(choice.problem, rank);
            choice.plans[index] = plan;
        }
        return plan;
    }

    /** Whose plan {@link #plan} gives. */
    public Planner planner(Operation operation, int root, Problem.Ordering ordering, long bytes) {
        LowerEnvelope<Planner> envelope = choice(operation, root, ordering).envelope;
        return envelope.winners().get(envelope.indexAt(bytes));
    }

    @SuppressWarnings("EnumOrdinal") // The ordinals only spread keys over the slots.
    private Choice choice(Operation operation, int root, Problem.Ordering ordering) {
        int slot = Math.floorMod(root * 48 + operation.ordinal() * 3 + ordering.ordinal(), SLOTS);
        Choice choice = slots[slot];
        if (choice == null || !choice.isFor(operation, root, ordering)) {
            choice = new Choice(new Problem(operation, shape, root, ordering));
            slots[slot] = choice;
        }
        return choice;
    }

    private final class Choice {
        final Problem problem;
        final LowerEnvelope<Planner> envelope;
        final @Nullable Plan[] plans;

        Choice(Problem problem) {
            this.problem = problem;
            envelope = new LowerEnvelope<>(catalog.candidates(problem), planner -> model.time(planner.cost(problem)));
            plans = new Plan[envelope.winners().size()];
        }

        boolean isFor(Operation operation, int root, Problem.Ordering ordering) {
            return problem.operation() == operation && problem.root() == root && problem.ordering() == ordering;
        }
    }
}
