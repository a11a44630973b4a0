package dev.collectives.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.CollectiveException;
import dev.collectives.internal.engine.exec.Call;
import dev.collectives.internal.engine.exec.CallHistory;
import dev.collectives.internal.engine.fault.AgreementRequest;
import dev.collectives.internal.engine.fault.BufferReclaimer;
import dev.collectives.internal.engine.fault.ConsensusDriver;
import dev.collectives.internal.engine.fault.Watchdog;
import dev.collectives.internal.engine.p2p.MatchingEngine;
import dev.collectives.internal.engine.p2p.Message;
import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.SignatureMismatch;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.GroupLog;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The engine's state of one group on one rank: its collective calls in order, its point-to-point messages, and its
 * failure. {@link GroupLifecycle} shows its states.
 *
 * <p>Each method needs the {@link Engine}'s lock, unless it says otherwise.
 */
@SuppressWarnings("GuardedBy") // The checker cannot follow the lock from an engine to its groups, or into a lambda.
public final class GroupState {
    private static final String ABANDONED =
            "The group has failed on this rank, which has run out of memory or met another lasting error";

    private final Engine engine;
    private final ProgressLoop loop;
    private final GroupMembers members;

    /** It exists in advance, because the heap may be full when it is needed. */
    private final GroupFailure abandoned;

    @GuardedBy("loop.lock")
    private final RankChannels channels;

    @GuardedBy("loop.lock")
    private final CallHistory history;

    @GuardedBy("loop.lock")
    private final HandlerSlot handler = new HandlerSlot();

    @GuardedBy("loop.lock")
    private final Watchdog watchdog;

    @GuardedBy("loop.lock")
    private final MatchingEngine matching;

    @GuardedBy("loop.lock")
    private final ConsensusDriver consensus;

    @GuardedBy("loop.lock")
    private final BufferReclaimer reclaimer;

    @GuardedBy("loop.lock")
    private final CallQueue calls;

    @GuardedBy("loop.lock")
    private final CallerGuard callers;

    @GuardedBy("loop.lock")
    private final Set<Call> persistentCalls = new HashSet<>();

    private volatile GroupLifecycle lifecycle = GroupLifecycle.OPEN;
    private volatile @Nullable GroupFailure failure;

    /** Whether the group is among the engine's active groups, which any thread may advance. */
    @GuardedBy("loop.lock")
    boolean active;

    GroupState(Engine engine, ProgressLoop loop, GroupChannels groupChannels, GroupMembers members) {
        this.engine = engine;
        this.loop = loop;
        this.members = members;
        abandoned = new GroupFailure(GroupFailure.Kind.ABORTED, List.of(members.rank()), ABANDONED, null);
        channels = new RankChannels(groupChannels, members);
        history = new CallHistory(members.name(), engine.ticker());
        watchdog = new Watchdog(members, channels, history, engine.ticker());
        matching = new MatchingEngine(members, channels, watchdog);
        consensus = new ConsensusDriver(
                engine.transport(), engine.decisions(), members, channels, watchdog, engine.ticker());
        reclaimer = new BufferReclaimer(engine.transport(), groupChannels, engine.ticker());
        calls = new CallQueue(history, watchdog);
        callers = new CallerGuard(members.name());
    }

    /** Returns the engine. It needs no lock. */
    public Engine engine() {
        return engine;
    }

    /** Takes the engine's lock for a call with this timeout. If that passes first, this throws and the group fails. */
    public void lock(long timeoutNanos) {
        engine.lock(this, timeoutNanos);
    }

    /** Returns the members, which never change. It needs no lock. */
    public GroupMembers members() {
        return members;
    }

    /** Returns why the group has failed, or null. It needs no lock. */
    public @Nullable CollectiveException failure() {
        GroupFailure groupFailure = failure;
        return groupFailure == null ? null : groupFailure.toException();
    }

    /** Sets the handler, and passes it the messages that have come so far. */
    public void setHandler(GroupHandler groupHandler) {
        handler.set(groupHandler);
    }

    /** Sends a control message to another rank's {@link GroupHandler}. */
    public void send(int rank, ControlMessage message) {
        channels.send(rank, message);
    }

    /** Returns a snapshot of the group with its latest {@code count} calls. */
    public GroupLog snapshot(int count, long now) {
        return new GroupLogWriter(members, history, matching).write(count, calls.running(), failure, now);
    }

    /** Returns whether the group has been closed or left. It needs no lock. */
    public boolean isClosed() {
        return lifecycle.isClosed();
    }

    public Call newCall(boolean blocking) {
        return new Call(members, channels, engine.scratch(), blocking);
    }

    /**
     * Makes other threads' calls fail as after the loss of a rank. They would otherwise find the group busy or closed.
     */
    public void retire(List<Integer> lost, String message) {
        callers.retire(new GroupFailure(GroupFailure.Kind.PEER_FAILED, lost, message, null));
    }

    public void reinstate() {
        callers.reinstate();
    }

    /** Returns how many calls and messages the group has had. */
    public long operationCount() {
        return history.entered() + matching.postedCount();
    }

    public void requireOpen() {
        callers.requireNotRetired();
        if (lifecycle.isClosed()) {
            throw new IllegalStateException("Group '" + members.name() + "' is closed");
        }
    }

    /** Makes this the only thread that may make collective calls, until {@link #unclaim}. Claims nest. */
    public void claim() {
        requireOpen();
        callers.claim();
    }

    /** Throws unless this thread could {@link #claim} the group. */
    public void requireClaimable() {
        requireOpen();
        callers.requireClaimable();
    }

    public void unclaim() {
        callers.unclaim();
    }

    /** Runs a call, after those that are pending, and waits for it. */
    public void run(Call call, long timeoutNanos) {
        requireNotFailed();
        calls.setBlocking(call);
        try {
            calls.add(call, timeoutNanos);
            loop.waiters.await(this, call);
        } finally {
            calls.setBlocking(null);
        }
        call.requireSuccess();
    }

    /** Queues a call that any thread may run. Follow it with {@link #await} or {@link #startAsync}. */
    public void enqueue(Call call, long timeoutNanos) {
        requireNotFailed();
        loop.activate(this);
        calls.add(call, timeoutNanos);
    }

    /** Throws if {@code limit} calls, or as many messages, are already pending. */
    public void requireQueueSpace(int limit) {
        if (calls.waitingCount() >= limit || matching.pendingCount() >= limit) {
            throw new IllegalStateException(
                    "Group '%s' has %d calls or messages pending, which is all that collectives.limits.queued-calls allows. Await some first"
                            .formatted(members.name(), limit));
        }
    }

    /** Posts a send or a receive. Follow it with {@link #await} if it is {@code awaited}, and otherwise with {@link #startAsync}. */
    public void post(Message message, long timeoutNanos, boolean awaited) {
        requireNotFailed();
        try {
            // Housekeeping may abort the group, and must come first.
            if (loop.isHousekeepingDue() || !matching.finishAtOnce(message, awaited && loop.waiters.mayPollAlone())) {
                loop.activate(this);
                message.markPending(timeoutNanos);
                matching.post(message);
                RuntimeException unusable = message.deviceFailure();
                if (unusable != null && !message.isDone()) {
                    abort("failed with " + unusable, unusable);
                }
            }
        } catch (Throwable thrown) {
            halt(thrown);
            loop.activate(this);
            throw thrown;
        }
    }

    /** Waits until a call or message of this group is done. An interrupt fails the group. */
    public void await(Task task) {
        loop.waiters.await(this, task);
    }

    @GuardedBy("loop.lock")
    public boolean cancel(Message message) {
        return matching.cancel(message);
    }

    /** Advances a task as far as it goes now, and leaves the rest to the next thread that makes progress. */
    public void startAsync(Task task) {
        loop.startAsync(this, task);
    }

    /** Wakes the progress thread to take over the group's work at once. */
    public void progressInBackground() {
        loop.progressInBackground(this);
    }

    /** Binds a persistent call and reserves its scratch, until the call or the group is released. */
    public void reserve(Call call) {
        requireNotFailed();
        persistentCalls.add(call);
        if (!watchdog.isHalted()) {
            call.reserve();
        }
    }

    public void release(Call call) {
        persistentCalls.remove(call);
        call.release();
    }

    /** Waits until the survivors have agreed on the group's successor. It also works on a failed group. */
    public ConsensusDriver.Result agree(AgreementRequest request, long timeoutNanos) {
        if (loop.isClosing()) {
            throw new IllegalStateException("The world is closed");
        }
        claim();
        try {
            consensus.start(request, timeoutNanos);
            loop.waiters.await(this, consensus);
            return consensus.result();
        } finally {
            unclaim();
        }
    }

    /** Names the job that runs in this group, or none, for the message of a failure. */
    public void setJob(@Nullable String name) {
        watchdog.setJob(name);
    }

    public void abort(String what, @Nullable Throwable cause) {
        abort(GroupFailure.Kind.ABORTED, what, cause);
    }

    public void interrupted() {
        abort(GroupFailure.Kind.INTERRUPTED, "was interrupted", new InterruptedException());
    }

    public void timedOut(String what) {
        abort(GroupFailure.Kind.TIMEOUT, what, null);
    }

    /** Stops all transfers after an error. It allocates nothing, and a later round tells the other ranks. */
    void halt(Throwable error) {
        watchdog.halt(error);
    }

    /** Fails the pending work at once, when errors keep the group from failing in order. The group must be halted. */
    void abandonWork() {
        reclaimer.reclaimNow();
        consensus.abandon(abandoned);
        calls.failAll(abandoned);
        matching.fail(abandoned);
        loop.activate(this);
    }

    /** Returns whether the task goes on while its own thread sleeps. */
    boolean anyThreadAdvances(Task task) {
        return task instanceof Message || (task instanceof Call call && !calls.isBlocking(call));
    }

    private void abort(GroupFailure.Kind kind, String what, @Nullable Throwable cause) {
        consensus.cancel(what, cause);
        if (lifecycle != GroupLifecycle.RELEASED) {
            watchdog.fail(kind, List.of(members.rank()), members.describe(members.rank()) + " " + what, cause);
            loop.progressInBackground(this);
        }
    }

    /** Refuses further calls. The group releases its resources once the pending ones are done. */
    public void close() {
        lifecycle = lifecycle.afterClose();
        releaseIfIdle();
    }

    /** Closes the group now, and fails whatever is pending. */
    public void leave() {
        lifecycle = lifecycle.afterClose();
        consensus.cancel("has left", null);
        handler.stopped();
        if (hasWork() && !watchdog.isHalted()) {
            watchdog.fail(
                    GroupFailure.Kind.PEER_FAILED,
                    List.of(members.rank()),
                    members.describe(members.rank()) + " has left",
                    null);
        }
        watchdog.settleNow();
        releaseIfIdle();
        if (lifecycle != GroupLifecycle.RELEASED) {
            loop.progressInBackground(this);
        }
    }

    private void requireNotFailed() {
        GroupFailure groupFailure = failure;
        if (groupFailure != null) {
            throw groupFailure.toException();
        }
    }

    private boolean hasWork() {
        return !calls.isEmpty() || matching.hasWork();
    }

    /** Tells the peers whether they should wake this rank when they have done something for the group. */
    void setSleeping(boolean sleeping) {
        channels.groupChannels().setSleeping(sleeping);
    }

    /** Returns whether the group has work that no blocked thread is responsible for. */
    boolean needsProgress() {
        return calls.needsProgress() || matching.hasWork() || (watchdog.isHalted() && failure == null);
    }

    /** Does all the work that needs no wait. {@code awaited} is the task that the calling thread waits for, if any. */
    boolean advance(@Nullable Task awaited) {
        boolean progressed = watchdog.isHalted() ? failPendingWork() : advanceTransfers(awaited);
        if (lifecycle == GroupLifecycle.CLOSING) {
            releaseIfIdle();
        }
        return progressed;
    }

    private boolean advanceTransfers(@Nullable Task awaited) {
        try {
            boolean progressed = ((active && matching.hasWork()) || matching.isDraining()) && matching.advance();
            progressed |= calls.advance(awaited);
            return progressed;
        } catch (Throwable thrown) {
            try {
                onTransferError(thrown);
            } finally {
                halt(thrown);
                loop.activate(this);
            }
            return true;
        }
    }

    private void onTransferError(Throwable thrown) {
        switch (thrown) {
            case SignatureMismatch mismatch -> watchdog.onMismatch(mismatch);
            case LinkFailure linkFailure -> {
                // The peer may already have sent the real cause.
                engine.transport().poll();
                watchdog.transferFailed(members.rankOf(linkFailure.peerId()), String.valueOf(linkFailure.getMessage()));
            }
            default -> abort("failed with " + thrown, thrown);
        }
    }

    /** Fails all pending work, once the ranks have agreed on the failure and the user's buffers are free. */
    private boolean failPendingWork() {
        engine.transport().requestProgress();
        watchdog.proposeErrorIfNoCause();
        GroupFailure agreed = watchdog.agreedFailure();
        if (agreed == null || (failure != null && !hasWork()) || !reclaimer.poll()) {
            return false;
        }
        Call running = calls.running();
        GroupFailure groupFailure = running == null ? agreed : agreed.seenIn(running.signature.title());
        failure = groupFailure;
        calls.failAll(groupFailure);
        matching.fail(groupFailure);
        handler.stopped();
        if (lifecycle == GroupLifecycle.OPEN) {
            lifecycle = GroupLifecycle.FAILED;
            engine.onGroupFailed(this, groupFailure);
        }
        return true;
    }

    void checkDeadlines(long now) {
        consensus.checkDeadline(now);
        Call running = calls.running();
        watchdog.checkDeadlines(running, now);
        if (matching.isInUse() && !watchdog.isHalted()) {
            matching.checkDeadlines(running == null ? 0 : running.waited(now), now);
        }
    }

    private void releaseIfIdle() {
        if (lifecycle != GroupLifecycle.CLOSING
                || hasWork()
                || !consensus.isDone()
                || (watchdog.isHalted() && watchdog.agreedFailure() == null)) {
            return;
        }
        lifecycle = GroupLifecycle.RELEASED;
        if (!watchdog.isHalted()) {
            channels.sendToConnected(new ControlMessage.Left(history.entered()));
        }
        channels.groupChannels().close();
        consensus.close();
        persistentCalls.forEach(Call::release);
        persistentCalls.clear();
        engine.remove(this);
    }

    GroupChannels.Listener listener() {
        return new GroupListener(members, watchdog, consensus, matching, handler, () -> loop.activate(this));
    }
}
