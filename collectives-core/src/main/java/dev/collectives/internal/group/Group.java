package dev.collectives.internal.group;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.CollectiveException;
import dev.collectives.DataType;
import dev.collectives.Envelope;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.CostEstimator;
import dev.collectives.internal.algorithm.Neighborhood;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.GroupState;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.engine.exec.Call;
import dev.collectives.internal.engine.exec.CallArgs;
import dev.collectives.internal.engine.p2p.Message;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Problem;
import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One group on this rank. It checks a call's arguments, chooses its plan and hands it to the engine. Members that are
 * guarded by {@code engine} need {@link Engine#lock}.
 */
@SuppressWarnings("GuardedBy") // The checker does not know Engine.lock.
public final class Group {
    private final Engine engine;
    private final GroupState state;
    private final WorldSettings settings;

    private final @Nullable Neighborhood neighborhood;
    private final ArgumentBinder arguments;
    private final AlgorithmCatalog catalog;
    private final CostEstimator costEstimator;

    @GuardedBy("engine")
    private final SharedPlanCaches planCaches;

    private final PlanCache plans;

    /** One call object for each kind of blocking collective, so that a repeated call is already planned and bound. */
    @GuardedBy("engine")
    private final @Nullable ReusedCall[] reusable = new ReusedCall[Collective.values().length];

    @GuardedBy("engine")
    private final ArrayDeque<Message> messagePool = new ArrayDeque<>();

    @GuardedBy("engine")
    private final long[] scalar = new long[1];

    public Group(GroupState state, WorldSettings settings, @Nullable Neighborhood neighborhood) {
        this(state, settings, neighborhood, new SharedPlanCaches());
    }

    private Group(
            GroupState state,
            WorldSettings settings,
            @Nullable Neighborhood neighborhood,
            SharedPlanCaches planCaches) {
        this.state = state;
        this.settings = settings;
        this.planCaches = planCaches;
        this.neighborhood = neighborhood;
        engine = state.engine();
        GroupMembers members = state.members();
        arguments = new ArgumentBinder(members, neighborhood, engine.transport().allocator());
        // If a host's first rank shares memory with the other ranks there, they also share it with each other.
        Map<String, Placement> firstOnHost = new HashMap<>();
        boolean sharesMemory = members.processes().stream()
                .allMatch(process -> process.sharesMemory()
                        && firstOnHost
                                .computeIfAbsent(process.placement().host(), _ -> process.placement())
                                .sharesMemoryWith(process.placement()));
        costEstimator = new CostEstimator(
                settings.selection().profile(), sharesMemory, settings.tuning().segments());
        catalog = settings.catalog()
                .sharedWith(members.processes().stream()
                        .map(process -> process.capabilities().algorithms())
                        .toList());
        plans = planCaches.of(catalog, costEstimator, members.shape(), members.rank());
    }

    public Engine engine() {
        return engine;
    }

    public GroupState state() {
        return state;
    }

    public GroupMembers members() {
        return state.members();
    }

    public WorldSettings settings() {
        return settings;
    }

    public AlgorithmCatalog catalog() {
        return catalog;
    }

    public PlanCache plans() {
        return plans;
    }

    CostEstimator costEstimator() {
        return costEstimator;
    }

    ArgumentBinder arguments() {
        return arguments;
    }

    Neighborhood neighborhood() {
        return requireNonNull(neighborhood);
    }

    /** Returns a view of this group that chooses from other algorithms. */
    Group withCatalog(AlgorithmCatalog catalog) {
        return new Group(state, settings.with(catalog), neighborhood);
    }

    /** Creates another group of the same world. */
    @GuardedBy("engine")
    public Group newGroup(GroupChannels channels, GroupMembers members, @Nullable Neighborhood edges) {
        return new Group(engine.newGroup(channels, members), settings, edges, planCaches);
    }

    /** Runs a blocking call. */
    void run(CallArgs args, @Nullable TypedBuffer in, @Nullable TypedBuffer out, long timeoutNanos) {
        ReusedCall reused = beginCall(args.collective(), timeoutNanos);
        try {
            runBound(reused, args, arguments.bind(reused.call, args, in, out, true), timeoutNanos);
        } finally {
            endCall(reused);
        }
    }

    /** Runs a blocking call in place on a whole array. */
    void runOnArray(CallArgs args, Object array, DataType type, long timeoutNanos) {
        int count = Array.getLength(ArgumentBinder.notNull(array, "array"));
        ReusedCall reused = beginCall(args.collective(), timeoutNanos);
        try {
            runBound(reused, args, arguments.bindArray(reused.call, args, array, type, count), timeoutNanos);
        } finally {
            endCall(reused);
        }
    }

    /** Runs a blocking call on one value, which is passed and returned in the first bytes of a long. */
    long runOnScalar(CallArgs args, long bits, DataType type, long timeoutNanos) {
        ReusedCall reused = beginCall(args.collective(), timeoutNanos);
        try {
            scalar[0] = bits;
            runBound(reused, args, arguments.bindArray(reused.call, args, scalar, type, 1), timeoutNanos);
            return scalar[0];
        } finally {
            endCall(reused);
        }
    }

    /** Creates and plans an async or persistent call. */
    @GuardedBy("engine")
    Call prepare(CallArgs args, @Nullable TypedBuffer in, @Nullable TypedBuffer out) {
        state.requireOpen();
        Call call = state.newCall(false);
        plan(call, args, arguments.bind(call, args, in, out, false));
        return call;
    }

    /** Creates an async or persistent send or receive. */
    @GuardedBy("engine")
    Message prepare(boolean sends, TypedBuffer data, int peer, int tag) {
        state.requireOpen();
        Message message = new Message();
        arguments.bind(message, sends, data, peer, tag, false);
        return message;
    }

    /** Starts a prepared call or message. */
    @GuardedBy("engine")
    void start(Task task, long timeoutNanos) {
        state.requireQueueSpace(settings.limits().queuedCalls());
        if (task instanceof Call call) {
            state.claim();
            try {
                state.start(call, timeoutNanos);
            } finally {
                state.unclaim();
            }
        } else {
            state.requireOpen();
            state.post((Message) task, timeoutNanos);
            state.startAsync(task);
        }
    }

    void await(Task task) {
        if (!task.isDone()) {
            // An operator that keeps the lock may be using the task's buffers, so only closing the world ends this
            // wait.
            state.lock(Long.MAX_VALUE);
            try {
                state.await(task);
            } finally {
                engine.unlock();
            }
        }
        task.requireSuccess();
    }

    /** Returns whether a task is done. It also makes progress, as {@code MPI_Test} does. */
    boolean poll(Task task) {
        if (!task.isDone()) {
            engine.tryProgress();
        }
        return task.isDone();
    }

    /** Sends, receives, or both at once, and waits. Returns null if there was nothing to receive. */
    @Nullable
    Envelope sendReceive(
            @Nullable TypedBuffer in,
            int destination,
            int sendTag,
            @Nullable TypedBuffer out,
            int source,
            int receiveTag,
            long timeoutNanos) {
        state.lock(timeoutNanos);
        Message send = null;
        Message receive = null;
        try {
            send = takeMessage();
            receive = takeMessage();
            state.requireOpen();
            if (in != null) {
                arguments.bind(send, true, in, destination, sendTag, true);
            }
            if (out != null) {
                arguments.bind(receive, false, out, source, receiveTag, true);
                state.post(receive, timeoutNanos);
            }
            if (in != null) {
                state.post(send, timeoutNanos);
                state.await(send);
            }
            if (out == null) {
                send.requireSuccess();
                return null;
            }
            state.await(receive);
            receive.requireSuccess();
            if (in != null) {
                send.requireSuccess();
            }
            return receive.envelope();
        } finally {
            try {
                recycle(receive);
                recycle(send);
            } finally {
                engine.unlock();
            }
        }
    }

    /** Makes several calls as one, so that no other thread can make a call between them. */
    <T> T exclusively(Supplier<T> calls) {
        engine.runLocked(state::claim);
        try {
            return calls.get();
        } finally {
            engine.runLocked(state::unclaim);
        }
    }

    /**
     * Runs local work in the middle of a collective. If the work throws, this aborts the group, so that the other ranks
     * do not wait for ever.
     */
    public <T extends @Nullable Object> T callOrAbort(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException | Error e) {
            throw abortAndAgree(e);
        }
    }

    /**
     * Aborts the group and returns the failure that the ranks agree on. Several ranks may have failed at once, so it
     * makes one more call, which throws once they have agreed on the first.
     */
    @SuppressWarnings("ReferenceEquality")
    public CollectiveException abortAndAgree(Throwable own) {
        engine.runLocked(() -> state.abort("failed with " + own, own));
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

    private Message takeMessage() {
        return messagePool.isEmpty() ? new Message() : messagePool.pop();
    }

    /** A message that an error has left pending stays with its halted group. */
    private void recycle(@Nullable Message message) {
        if (message != null && message.isDone()) {
            message.memory().unbind();
            messagePool.push(message);
        }
    }

    @SuppressWarnings("EnumOrdinal") // A map would check the key's class on every call.
    private ReusedCall beginCall(Collective collective, long timeoutNanos) {
        state.lock(timeoutNanos);
        try {
            ReusedCall reused = reusable[collective.ordinal()];
            if (reused == null) {
                reused = new ReusedCall(state.newCall(true));
                reusable[collective.ordinal()] = reused;
            }
            state.claim();
            return reused;
        } catch (Throwable thrown) {
            engine.unlock();
            throw thrown;
        }
    }

    private void runBound(ReusedCall reused, CallArgs args, long bytes, long timeoutNanos) {
        if (!reused.isPlannedFor(args.op(), args.root(), bytes)) {
            plan(reused.call, args, bytes);
            reused.plannedFor(args.op(), args.root(), bytes);
        }
        state.run(reused.call, timeoutNanos);
    }

    private void endCall(ReusedCall reused) {
        reused.call.unbind();
        state.unclaim();
        engine.unlock();
    }

    private void plan(Call call, CallArgs args, long bytes) {
        Collective collective = args.collective();
        if (collective.isNeighborhood()) {
            call.setPlan(
                    neighborhood().plan(collective),
                    Integer.MAX_VALUE,
                    engine.counters().of(collective, "direct"));
        } else {
            PlanCache.AlgorithmChoice choice = plans.table(collective.operation(), args.root(), ordering(args.op()))
                    .at(bytes);
            call.setPlan(
                    choice.plan(),
                    choice.segmentBytes(),
                    engine.counters().of(collective, choice.planner().name()));
            if (call.votes()) {
                call.setVotePlan(plans.table(Operation.ALL_REDUCE, 0, Problem.Ordering.ANY)
                        .at(Long.BYTES)
                        .plan());
            }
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
        run(new CallArgs(Collective.BARRIER, name), null, null, timeoutNanos);
    }

    /** Runs an allgather for the library itself. Error messages call it by the given name. */
    public void allGather(String name, TypedBuffer in, TypedBuffer out, long timeoutNanos) {
        run(new CallArgs(Collective.ALL_GATHER, name), in, out, timeoutNanos);
    }

    /** Reduces one value for the library itself. */
    public long allReduce(long value, ReduceOp op, long timeoutNanos) {
        return runOnScalar(new CallArgs(Collective.ALL_REDUCE).op(op), value, DataType.INT64, timeoutNanos);
    }
}
