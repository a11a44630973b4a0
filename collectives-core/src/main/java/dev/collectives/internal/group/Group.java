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
import dev.collectives.internal.engine.Call;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.engine.Message;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.engine.Team;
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

/** One group on this rank: it takes a call from its arguments, through its plan, to the engine. */
final class Group {
    private final Engine engine;
    private final Team team;
    private final WorldSettings settings;

    private final @Nullable Neighborhood neighborhood;
    private final Arguments arguments;
    private final Catalog catalog;
    private final Pricing pricing;
    private final PlanCaches planCaches;
    private final PlanCache plans;

    /** Blocking calls reuse these, each kind its own, so that a repeated call is already bound. */
    private final @Nullable ReusedCall[] reusable = new ReusedCall[Collective.values().length];

    private final ArrayDeque<Message> idleMessages = new ArrayDeque<>();
    private final long[] scalar = new long[1];

    Group(Team team, WorldSettings settings, @Nullable Neighborhood neighborhood) {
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
        // Where a host's first rank shares memory with the rest, so do they with each other.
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

    Engine engine() {
        return engine;
    }

    Team team() {
        return team;
    }

    Members members() {
        return team.members();
    }

    WorldSettings settings() {
        return settings;
    }

    Catalog catalog() {
        return catalog;
    }

    PlanCache plans() {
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

    /** The same group, with other algorithms. */
    Group choosingFrom(Catalog catalog) {
        return new Group(team, settings.with(catalog), neighborhood);
    }

    /** Another group of the same world. The caller holds the lock. */
    Group sibling(Port port, Members members, @Nullable Neighborhood edges) {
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

    /** Reduces one value, given as the long whose first bytes it is. */
    long allReduce(long bits, DataType type, ReduceOp op, long timeoutNanos) {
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

    /** A call of its own, for one that is not blocking. The caller holds the lock. */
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

    /** The caller holds the lock. */
    Message prepare(boolean sends, TypedBuffer data, int peer, int tag) {
        team.requireOpen();
        Message message = new Message();
        arguments.bind(message, sends, data, peer, tag, false);
        return message;
    }

    /** Starts what was prepared. The caller holds the lock. */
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

    /** Whether a task is done. Asking moves it on, as it does in MPI. */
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

    /** Makes several calls with no other thread's in between. */
    <T> T exclusively(Supplier<T> calls) {
        engine.runLocked(team::claim);
        try {
            return calls.get();
        } finally {
            engine.runLocked(team::unclaim);
        }
    }

    /** Runs local work in the middle of a collective. If that fails, the other ranks must not be left waiting. */
    <T extends @Nullable Object> T orAbort(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException | Error e) {
            throw abortAfter(e);
        }
    }

    /** Breaks the group. Several ranks may have failed at once, and a call on it waits until they agree on the first. */
    @SuppressWarnings("ReferenceEquality")
    CollectiveException abortAfter(Throwable own) {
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

    /** One of the library's own, which errors call by that name. So is the next. */
    void barrier(String name, long timeoutNanos) {
        run(Collective.BARRIER, name, null, null, null, null, null, 0, timeoutNanos);
    }

    void allGather(String name, TypedBuffer in, TypedBuffer out, long timeoutNanos) {
        run(Collective.ALL_GATHER, name, in, null, out, null, null, 0, timeoutNanos);
    }
}
