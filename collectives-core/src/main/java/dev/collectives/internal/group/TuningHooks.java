package dev.collectives.internal.group;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.List;
import java.util.Objects;

/** Lets the tuner run and measure one algorithm at a time. Every rank must ask for the same ones. */
public final class TuningHooks {
    private final Group world;
    private final long timeoutNanos;

    /** The template must be one that this library has created. */
    public TuningHooks(CollectiveTemplate group) {
        world = ((DefaultCollectiveTemplate) group).group();
        timeoutNanos = ((DefaultCollectiveTemplate) group).timeoutNanos();
    }

    public Profile.Setting setting() {
        return world.costEstimator().setting(world.members().shape());
    }

    /** Returns the kind of this rank's link to another. It is UCX until the two have exchanged data. */
    public LinkKind linkKind(int rank) {
        return Objects.requireNonNullElse(
                world.engine().transport().peer(world.members().peerId(rank)).linkKind(), LinkKind.UCX);
    }

    public Problem problem(Operation operation) {
        return new Problem(operation, world.members().shape(), 0, Problem.Ordering.ANY);
    }

    /** Returns the algorithms that compete for an operation when none is forced. */
    public List<Planner> planners(Operation operation) {
        return world.catalog()
                .unforced()
                .candidates(problem(operation), world.costEstimator().sharedMemory());
    }

    /** Returns the algorithm that the profile selects, even if another is forced. */
    public Planner chosen(Operation operation, long bytes) {
        GroupMembers members = world.members();
        return new PlanCache(world.catalog().unforced(), world.costEstimator(), members.shape(), members.rank())
                .table(operation, 0, Problem.Ordering.ANY)
                .at(bytes)
                .planner();
    }

    /**
     * Returns a view of the group that always uses this algorithm. Several views may be used in turn, because they
     * share the group's order of calls.
     */
    public CollectiveTemplate forcing(Operation operation, Planner planner) {
        Group forced = world.withCatalog(world.settings().catalog().forcing(operation, planner));
        return new DefaultCollectiveTemplate(() -> forced, timeoutNanos);
    }
}
