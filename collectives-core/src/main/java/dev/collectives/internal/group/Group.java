package dev.collectives.internal.group;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.CollectiveException;
import dev.collectives.DataType;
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
import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Problem;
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
    private static final long STREAM_POLL_NANOS = 20_000;

    private static final int MAX_IDLE_CALLS = 256;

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

    @GuardedBy("engine")
    private final @Nullable BlockingCall[] blockingCalls = new BlockingCall[Collective.values().length];

    private final BlockingMessages messages;

    /** They are taken in the order of their return, so a loop of async calls finds each one bound as it needs it. */
    @GuardedBy("engine")
    private final ArrayDeque<Call> idleCalls = new ArrayDeque<>();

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
        messages = new BlockingMessages(state, arguments);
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

    @Nullable
    Neighborhood neighborhoodIfAny() {
        return neighborhood;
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

    BlockingMessages messages() {
        return messages;
    }

    /** Takes the engine's lock and claims the group, for a blocking call that the caller must then run. */
    @SuppressWarnings("EnumOrdinal") // A map would check the key's class on every call.
    BlockingCall begin(Collective collective, long timeoutNanos) {
        state.lock(timeoutNanos);
        try {
            BlockingCall call = blockingCalls[collective.ordinal()];
            if (call == null) {
                call = new BlockingCall(this, collective);
                blockingCalls[collective.ordinal()] = call;
            }
            state.claim();
            return call.begin(timeoutNanos);
        } catch (Throwable thrown) {
            engine.unlock();
            throw thrown;
        }
    }

    /** Creates and plans an async or persistent call. */
    @GuardedBy("engine")
    Call prepare(CallArgs args, @Nullable TypedBuffer in, @Nullable TypedBuffer out) {
        state.requireOpen();
        Call call = idleCalls.isEmpty() ? state.newCall(false) : idleCalls.remove();
        plan(call, args, arguments.bind(call, args, in, out, false));
        return call;
    }

    /** Keeps an async call that has succeeded, and that nothing refers to any more. */
    @GuardedBy("engine")
    void giveBack(Call call) {
        call.unbind();
        if (idleCalls.size() < MAX_IDLE_CALLS) {
            idleCalls.add(call);
        }
    }

    /** Creates an async or persistent send or receive. */
    @GuardedBy("engine")
    Message prepare(boolean sends, TypedBuffer data, int peer, int tag) {
        Message message = messages.take();
        arguments.bind(message, sends, data, peer, tag, false);
        return message;
    }

    /** Starts a prepared call or message. */
    @GuardedBy("engine")
    void start(Task task, long timeoutNanos) {
        enqueue(task, timeoutNanos, false);
        state.startAsync(task);
    }

    /** Queues a prepared call or message. The caller must then start it, or if it is {@code awaited}, wait for it. */
    @GuardedBy("engine")
    void enqueue(Task task, long timeoutNanos, boolean awaited) {
        state.requireQueueSpace(settings.limits().queuedCalls());
        if (task instanceof Call call) {
            state.requireClaimable();
            state.enqueue(call, timeoutNanos);
        } else {
            state.requireOpen();
            state.post((Message) task, timeoutNanos, awaited);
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

    /** Copies device memory to the heap before a call starts. The wait for its stream ends as that of a call would. */
    TypedBuffer copyFromDevice(TypedBuffer buffer, long timeoutNanos) {
        long start = engine.ticker().nanos();
        return callOrAbort(() -> Buffers.copyOnHeap(buffer, () -> {
            if (Thread.currentThread().isInterrupted()) {
                engine.runLocked(state::interrupted);
            } else if (engine.ticker().nanos() - start > timeoutNanos) {
                engine.runLocked(
                        () -> state.timedOut("has waited for a CUDA stream for " + DurationText.of(timeoutNanos)));
            }
            CollectiveException failure = state.failure();
            if (failure != null || engine.isClosing()) {
                throw failure != null ? failure : new IllegalStateException("The world is closed");
            }
            engine.ticker().park(STREAM_POLL_NANOS);
        }));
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

    /** Gives a call whose memory is bound its arguments and its plan. */
    void plan(Call call, CallArgs args, long bytes) {
        arguments.checkCompression(args);
        call.describe(args, arguments.features());
        Collective collective = args.collective();
        if (collective.isNeighborhood()) {
            call.setPlan(
                    neighborhood().plan(collective),
                    Integer.MAX_VALUE,
                    engine.counters().of(collective, "direct"));
        } else {
            PlanCache.AlgorithmChoice choice = plans.table(
                            collective.operation(), args.root(), ordering(args.op()), call.compresses())
                    .at(bytes);
            call.setPlan(
                    choice.plan(),
                    choice.segmentBytes(),
                    engine.counters().of(collective, choice.planner().name()));
            if (call.votes()) {
                call.setVotePlan(
                        plans.table(Operation.ALL_REDUCE, 0, Problem.Ordering.ANY)
                                .at(Long.BYTES)
                                .plan(),
                        choice.hasOwners());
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
        begin(Collective.BARRIER, timeoutNanos).named(name).run(null, null);
    }

    /** Runs an allgather for the library itself. Error messages call it by the given name. */
    public void allGather(String name, TypedBuffer in, TypedBuffer out, long timeoutNanos) {
        begin(Collective.ALL_GATHER, timeoutNanos).named(name).run(in, out);
    }

    /** Reduces one value for the library itself. */
    public long allReduce(long value, ReduceOp op, long timeoutNanos) {
        return begin(Collective.ALL_REDUCE, timeoutNanos).op(op).runOnScalar(value, DataType.INT64);
    }
}
