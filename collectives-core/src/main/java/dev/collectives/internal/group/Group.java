package dev.collectives.internal.group;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveException;
import dev.collectives.DataType;
import dev.collectives.Envelope;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.Catalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.Neighborhood;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.algorithm.Pricing;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.engine.Team;
import dev.collectives.internal.engine.exec.Call;
import dev.collectives.internal.engine.p2p.Message;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.Port;
import dev.collectives.plan.Problem;
import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One group on this rank. It checks a call's arguments, chooses its plan and hands it to the engine. */
public final class Group {
    private final Engine engine;
    private final Team team;
    private final WorldSettings settings;

    private final @Nullable Neighborhood neighborhood;
    private final Arguments arguments;
    private final Catalog catalog;
    private final Pricing pricing;
    private final PlanCaches planCaches;
    private final PlanCache plans;

    /** One call object for each kind of blocking collective, so that a repeated call is already planned and bound. */
    private final @Nullable ReusedCall[] reusable = new ReusedCall[Collective.values().length];

    private final ArrayDeque<Message> idleMessages = new ArrayDeque<>();
    private final long[] scalar = new long[1];

    public Group(Team team, WorldSettings settings, @Nullable Neighborhood neighborhood) {
        this(team, settings, neighborhood, new PlanCaches());
    }

    private Group(Team team, WorldSettings settings, @Nullable Neighborhood neighborhood, PlanCaches planCaches) {
        this.team = team;
        this.settings = settings;
        this.planCaches = planCaches;
        this.neighborhood = neighborhood;
        engine = team.engine();
        Members members = team.members();
        arguments = new Arguments(members, neighborhood, engine.transport().allocator());
        // If a host's first rank shares memory with the other ranks there, they also share it with each other.
        Map<String, Placement> firstOnHost = new HashMap<>();
        boolean sharesMemory = members.processes().stream()
                .allMatch(process -> process.sharesMemory()
                        && firstOnHost
                                .computeIfAbsent(process.placement().host(), _ -> process.placement())
                                .sharesMemoryWith(process.placement()));
        pricing = new Pricing(
                settings.selection().profile(), sharesMemory, settings.tuning().segments());
        catalog = settings.catalog()
                .sharedWith(members.processes().stream()
                        .map(process -> process.abilities().algorithms())
                        .toList());
        plans = planCaches.of(catalog, pricing, members.shape(), members.rank());
    }

    public Engine engine() {
        return engine;
    }

    public Team team() {
        return team;
    }

    public Members members() {
        return team.members();
    }

    public WorldSettings settings() {
        return settings;
    }

    public Catalog catalog() {
        return catalog;
    }

    public PlanCache plans() {
        return plans;
    }

    Pricing pricing() {
        return pricing;
    }

    Arguments arguments() {
        return arguments;
    }

    Neighborhood neighborhood() {
        return requireNonNull(neighborhood);
    }

    /** Returns a view of this group that chooses from other algorithms. */
    Group choosingFrom(Catalog catalog) {
        return new Group(team, settings.with(catalog), neighborhood);
    }

    /** Creates another group of the same world. The caller holds the lock. */
    public Group sibling(Port port, Members members, @Nullable Neighborhood edges) {
        return new Group(engine.newTeam(port, members), settings, edges, planCaches);
    }

    void run(
            Collective collective,
            String name,
            @Nullable TypedBuffer in,
            @Nullable Layout inLayout,
            @Nullable TypedBuffer out,
            @Nullable Layout outLayout,
            @Nullable ReduceOp op,
            int root,
            long timeoutNanos) {
        ReusedCall reused = enter(collective);
        try {
            long bytes = arguments.bind(reused.call, collective, name, in, inLayout, out, outLayout, op, root, true);
            run(reused, collective, op, root, bytes, timeoutNanos);
        } finally {
            leave(reused);
        }
    }

    void run(Collective collective, Object array, DataType type, @Nullable ReduceOp op, int root, long timeoutNanos) {
        int count = Array.getLength(Arguments.present(array, "array"));
        ReusedCall reused = enter(collective);
        try {
            long bytes = arguments.bind(reused.call, collective, array, type, count, op, root);
            run(reused, collective, op, root, bytes, timeoutNanos);
        } finally {
            leave(reused);
        }
    }

    /** Reduces one value, which is passed and returned in the first bytes of a long. */
    public long allReduce(long bits, DataType type, ReduceOp op, long timeoutNanos) {
        ReusedCall reused = enter(Collective.ALL_REDUCE);
        try {
            scalar[0] = bits;
            long bytes = arguments.bind(reused.call, Collective.ALL_REDUCE, scalar, type, 1, op, 0);
            run(reused, Collective.ALL_REDUCE, op, 0, bytes, timeoutNanos);
            return scalar[0];
        } finally {
            leave(reused);
        }
    }

    /** Creates and plans an async or persistent call. The caller holds the lock. */
    Call prepare(
            Collective collective,
            @Nullable TypedBuffer in,
            @Nullable Layout inLayout,
            @Nullable TypedBuffer out,
            @Nullable Layout outLayout,
            @Nullable ReduceOp op,
            int root) {
        team.requireOpen();
        Call call = team.newCall(false);
        plan(
                call,
                collective,
                op,
                root,
                arguments.bind(call, collective, collective.label(), in, inLayout, out, outLayout, op, root, false));
        return call;
    }

    /** Creates an async or persistent send or receive. The caller holds the lock. */
    Message prepare(boolean sends, TypedBuffer data, int peer, int tag) {
        team.requireOpen();
        Message message = new Message();
        arguments.bind(message, sends, data, peer, tag, false);
        return message;
    }

    /** Starts a prepared call or message. The caller holds the lock. */
    void start(Task task, long timeoutNanos) {
        team.requireRoom(settings.limits().queuedCalls());
        if (task instanceof Call call) {
            team.claim();
            try {
                team.start(call, timeoutNanos);
            } finally {
                team.unclaim();
            }
        } else {
            team.requireOpen();
            team.post((Message) task, timeoutNanos);
            engine.started(team, task);
        }
    }

    void await(Task task) {
        if (!task.isDone()) {
            engine.lock();
            try {
                engine.await(team, task);
            } finally {
                engine.unlock();
            }
        }
        task.requireSuccess();
    }

    /** Returns whether a task is done. It also makes progress, as {@code MPI_Test} does. */
    boolean poll(Task task) {
        if (!task.isDone()) {
            engine.nudge();
        }
        return task.isDone();
    }

    /** Sends, receives, or both at once, and waits. Returns null if there was nothing to receive. */
    @Nullable
    Envelope exchange(
            @Nullable TypedBuffer in,
            int destination,
            int sendTag,
            @Nullable TypedBuffer out,
            int source,
            int receiveTag,
            long timeoutNanos) {
        engine.lock();
        Message send = idleMessage();
        Message receive = idleMessage();
        try {
            team.requireOpen();
            if (in != null) {
                arguments.bind(send, true, in, destination, sendTag, true);
            }
            if (out != null) {
                arguments.bind(receive, false, out, source, receiveTag, true);
                team.post(receive, timeoutNanos);
            }
            if (in != null) {
                team.post(send, timeoutNanos);
                engine.await(team, send);
            }
            if (out == null) {
                send.requireSuccess();
                return null;
            }
            engine.await(team, receive);
            receive.requireSuccess();
            if (in != null) {
                send.requireSuccess();
            }
            return receive.envelope();
        } finally {
            recycle(receive);
            recycle(send);
            engine.unlock();
        }
    }

    /** Makes several calls as one, so that no other thread can make a call between them. */
    <T> T exclusively(Supplier<T> calls) {
        engine.runLocked(team::claim);
        try {
            return calls.get();
        } finally {
            engine.runLocked(team::unclaim);
        }
    }

    /**
     * Runs local work in the middle of a collective. If the work throws, this aborts the group, so that the other ranks
     * do not wait for ever.
     */
    public <T extends @Nullable Object> T orAbort(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException | Error e) {
            throw abortAfter(e);
        }
    }

    /**
     * Aborts the group and returns the failure that the ranks agree on. Several ranks may have failed at once, so it
     * makes one more call, which throws once they have agreed on the first.
     */
    @SuppressWarnings("ReferenceEquality")
    public CollectiveException abortAfter(Throwable own) {
        engine.runLocked(() -> team.abort("failed with " + own, own));
        try {
            barrier("failing", Long.MAX_VALUE);
        } catch (CollectiveException agreed) {
            if (agreed.getCause() != own) {
                agreed.addSuppressed(own);
            }
            return agreed;
        } catch (IllegalStateException closedOrBusy) {
            own.addSuppressed(closedOrBusy);
        }
        return new CollectiveException(
                "Group '" + members().name() + "' failed: this rank failed with " + own,
                List.of(members().rank()),
                own);
    }

    private Message idleMessage() {
        return idleMessages.isEmpty() ? new Message() : idleMessages.pop();
    }

    private void recycle(Message message) {
        message.memory().unbind();
        idleMessages.push(message);
    }

    @SuppressWarnings("EnumOrdinal") // A map would check the key's class on every call.
    private ReusedCall enter(Collective collective) {
        engine.lock();
        try {
            team.claim();
        } catch (RuntimeException e) {
            engine.unlock();
            throw e;
        }
        ReusedCall reused = reusable[collective.ordinal()];
        if (reused == null) {
            reused = new ReusedCall(team.newCall(true));
            reusable[collective.ordinal()] = reused;
        }
        return reused;
    }

    private void run(
            ReusedCall reused, Collective collective, @Nullable ReduceOp op, int root, long bytes, long timeoutNanos) {
        if (!reused.isPlannedFor(op, root, bytes)) {
            plan(reused.call, collective, op, root, bytes);
            reused.plannedFor(op, root, bytes);
        }
        team.run(reused.call, timeoutNanos);
    }

    private void leave(ReusedCall reused) {
        reused.call.unbind();
        team.unclaim();
        engine.unlock();
    }

    private void plan(Call call, Collective collective, @Nullable ReduceOp op, int root, long bytes) {
        if (collective.isNeighborhood()) {
            call.follow(
                    neighborhood().plan(collective),
                    Integer.MAX_VALUE,
                    engine.counters().of(collective, "direct"));
        } else {
            PlanCache.Choice choice =
                    plans.table(collective.operation(), root, ordering(op)).at(bytes);
            call.follow(
                    choice.plan(),
                    choice.segmentBytes(),
                    engine.counters().of(collective, choice.planner().name()));
        }
    }

    private static Problem.Ordering ordering(@Nullable ReduceOp op) {
        if (op != null && op.isOrdered()) {
            return Problem.Ordering.LEFT_FOLD;
        }
        return op == null || op.isCommutative() ? Problem.Ordering.ANY : Problem.Ordering.RANK_ORDER;
    }

    /** Runs a barrier for the library itself. Error messages call it by the given name. */
    public void barrier(String name, long timeoutNanos) {
        run(Collective.BARRIER, name, null, null, null, null, null, 0, timeoutNanos);
    }

    /** Runs an allgather for the library itself. Error messages call it by the given name. */
    public void allGather(String name, TypedBuffer in, TypedBuffer out, long timeoutNanos) {
        run(Collective.ALL_GATHER, name, in, null, out, null, null, 0, timeoutNanos);
    }
}
