package dev.collectives.internal.group;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.transport.Peer;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.List;

/** Groups that run one algorithm, for measuring it. Every rank must ask for the same ones. */
public final class Trials {
    private final Group world;
    private final long timeoutNanos;

    /** Of a template that this library has made. */
    public Trials(CollectiveTemplate group) {
        world = ((Template) group).group();
        timeoutNanos = ((Template) group).timeoutNanos();
    }

    public Profile.Setting setting() {
        return world.pricing().setting(world.members().shape());
    }

    /** Whether this rank has a ring to another. */
    public boolean hasRingTo(int rank) {
        return Peer.RING_LINK.equals(
                world.engine().transport().peer(world.members().peerId(rank)).link());
    }

    public Problem problem(Operation operation) {
        return new Problem(operation, world.members().shape(), 0, Problem.Ordering.ANY);
    }

    /** Those that compete for it when none is forced. */
    public List<Planner> planners(Operation operation) {
        return world.catalog().unforced().candidates(problem(operation));
    }

    /** The profile's choice, whatever is forced. */
    public Planner chosen(Operation operation, long bytes) {
        Members members = world.members();
        return new PlanCache(world.catalog().unforced(), world.pricing(), members.shape(), members.rank())
                .table(operation, 0, Problem.Ordering.ANY)
                .at(bytes)
                .planner();
    }

    /** A view of the world. Several may be used in turn, since they share its order of calls. */
    public CollectiveTemplate forcing(Operation operation, Planner planner) {
        Group forced = world.choosingFrom(world.settings().catalog().forcing(operation, planner));
        return new Template(() -> forced, timeoutNanos);
    }
}
