package dev.collectives.internal.engine;

import dev.collectives.CollectiveException;
import dev.collectives.internal.engine.exec.Call;
import dev.collectives.internal.engine.exec.CallHistory;
import dev.collectives.internal.engine.fault.AgreementRequest;
import dev.collectives.internal.engine.fault.ConsensusDriver;
import dev.collectives.internal.engine.fault.GroupFailure;
import dev.collectives.internal.engine.fault.Watchdog;
import dev.collectives.internal.engine.p2p.MatchingEngine;
import dev.collectives.internal.engine.p2p.Message;
import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.SignatureMismatch;
import dev.collectives.internal.memory.ScratchPool;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.wire.ConsensusMessage;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.GroupLog;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The engine's state of one group on one rank: its collective calls in order, its point-to-point messages, and its
 * failure.
 */
public final class GroupState {

    private final Engine engine;
    private final GroupMembers members;
    private final RankChannels channels;
    private final CallHistory history;
    private final HandlerSlot handler = new HandlerSlot();
    private final Watchdog watchdog;
    private final MatchingEngine matching;
    private final ConsensusDriver consensus;
    private final Queue<Call> queued = new ArrayDeque<>();
    private final Set<Call> persistentCalls = new HashSet<>();

    /** The call at the head of the queue. */
    private @Nullable Call current;

    private boolean currentStarted;
    /**
     * The call that a thread is blocked in. Only that thread runs it, because its memory may be confined to that
     * thread.
     */
    private @Nullable Call blocking;

    private long claimingThread;
    private int claims;
    private boolean closed;
    private boolean released;

    /** The failure that all other threads get, once one thread has begun to replace the world. */
    private @Nullable GroupFailure retirement;

    private long retiringThread;
    private long brokenSince;
    private volatile @Nullable GroupFailure failure;

    /** Whether the group is among the engine's active groups, which any thread may advance. */
    boolean active;

    GroupState(Engine engine, GroupChannels groupChannels, GroupMembers members) {
        this.engine = engine;
        this.members = members;
        channels = new RankChannels(groupChannels, members);
        history = new CallHistory(members.name(), engine.ticker());
        watchdog = new Watchdog(members, channels, history, engine.ticker());
        matching = new MatchingEngine(members, channels, watchdog);
        consensus = new ConsensusDriver(
                engine.transport(), engine.decisions(), members, channels, watchdog, engine.ticker());
    }

    public Engine engine() {
        return engine;
    }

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

    /** Returns a snapshot of the group with its latest {@code calls} calls. */
    public GroupLog snapshot(int calls, long now) {
        return new GroupLogWriter(members, history, matching)
                .write(calls, currentStarted ? current : null, failure, now);
    }

    /** Reads without the lock, so the answer may be stale. Ask again after a wake-up. */
    public boolean isClosed() {
        return closed;
    }

    public Call newCall(boolean blocking) {
        return new Call(this, blocking);
    }

    /**
     * Makes other threads' calls fail as after the loss of a rank. They would otherwise find the group busy or closed.
     */
    public void retire(List<Integer> lost, String message) {
        retirement = new GroupFailure(GroupFailure.Kind.PEER_FAILED, lost, message, null);
        retiringThread = Thread.currentThread().threadId();
    }

    public void reinstate() {
        retirement = null;
    }

    /** Returns how many calls and messages the group has had. */
    public long operationCount() {
        return history.entered() + matching.postedCount();
    }

    public void requireOpen() {
        if (retirement != null && retiringThread != Thread.currentThread().threadId()) {
            throw retirement.toException();
        }
        if (closed) {
            throw new IllegalStateException("Group '" + members.name() + "' is closed");
        }
    }

    /** Makes this the only thread that may make collective calls, until {@link #unclaim}. Claims nest. */
    public void claim() {
        requireClaimable();
        claimingThread = Thread.currentThread().threadId();
        claims++;
    }

    /** Throws unless this thread could {@link #claim} the group. */
    public void requireClaimable() {
        requireOpen();
        if (claims > 0 && claimingThread != Thread.currentThread().threadId()) {
            throw new IllegalStateException("Another thread is in a call on group '" + members.name()
                    + "', and all ranks must make their calls in one order. Give each thread a duplicate() of the group,"
                    + " or, with the starter, submit the work through CollectiveJobs");
        }
    }

    public void unclaim() {
        claims--;
    }

    /** Runs a call, after those that are pending, and waits for it. */
    public void run(Call call, long timeoutNanos) {
        blocking = call;
        try {
            submit(call, timeoutNanos);
            engine.await(this, call);
        } finally {
            blocking = null;
        }
        call.requireSuccess();
    }

    public void start(Call call, long timeoutNanos) {
        submit(call, timeoutNanos);
        engine.startAsync(this, call);
    }

    /** Throws if {@code limit} calls, or as many messages, are already pending. */
    public void requireQueueSpace(int limit) {
        if (queued.size() >= limit || matching.pendingCount() >= limit) {
            throw new IllegalStateException(
                    "Group '%s' has %d calls or messages pending, which is all that collectives.limits.queued-calls allows. Await some first"
                            .formatted(members.name(), limit));
        }
    }

    /** Posts a send or a receive. Follow it with {@link Engine#await} or {@link Engine#startAsync}. */
    public void post(Message message, long timeoutNanos) {
        requireNotFailed();
        message.markPending(timeoutNanos);
        matching.post(message);
        engine.activate(this);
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
        claim();
        try {
            consensus.start(request, timeoutNanos);
            engine.await(this, consensus);
            return consensus.result();
        } finally {
            unclaim();
        }
    }

    public void abort(String what, @Nullable Throwable cause) {
        abort(GroupFailure.Kind.ABORTED, what, cause);
    }

    void interrupted() {
        abort(GroupFailure.Kind.INTERRUPTED, "was interrupted", new InterruptedException());
    }

    private void abort(GroupFailure.Kind kind, String what, @Nullable Throwable cause) {
        consensus.cancel(what, cause);
        if (!released) {
            watchdog.fail(kind, List.of(members.rank()), members.describe(members.rank()) + " " + what, cause);
            engine.progressInBackground(this);
        }
    }

    /** Refuses further calls. The group releases its resources once the pending ones are done. */
    public void close() {
        closed = true;
        releaseIfIdle();
    }

    /** Closes the group now, and fails whatever is pending. */
    public void leave() {
        closed = true;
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
        if (!released) {
            engine.progressInBackground(this);
        }
    }

    private void requireNotFailed() {
        GroupFailure groupFailure = failure;
        if (groupFailure != null) {
            throw groupFailure.toException();
        }
    }

    private void submit(Call call, long timeoutNanos) {
        requireNotFailed();
        call.markPending(timeoutNanos);
        call.addUsers(1);
        if (current == null) {
            current = call;
        } else {
            queued.add(call);
        }
    }

    private boolean hasWork() {
        return current != null || matching.hasWork();
    }

    /** Returns whether the group has work that no blocked thread is responsible for. */
    @SuppressWarnings("ReferenceEquality")
    boolean needsProgress() {
        return (current != null && current != blocking)
                || !queued.isEmpty()
                || matching.hasWork()
                || (watchdog.isHalted() && failure == null);
    }

    /** Does all the work that needs no wait. {@code awaited} is the task that the calling thread waits for, if any. */
    boolean advance(@Nullable Task awaited) {
        boolean progressed = watchdog.isHalted() ? failPendingWork() : advanceTransfers(awaited);
        if (closed) {
            releaseIfIdle();
        }
        return progressed;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean advanceTransfers(@Nullable Task awaited) {
        try {
            boolean progressed = ((active && matching.hasWork()) || matching.isDraining()) && matching.advance();
            for (Call call = current;
                    call != null && (call != blocking || call == awaited) && !watchdog.isHalted();
                    call = current) {
                if (!currentStarted) {
                    currentStarted = true;
                    history.enter(call);
                    call.begin();
                }
                progressed |= call.advance();
                if (!call.hasNoStepsLeft()) {
                    history.startClock();
                    break;
                }
                history.leave(call);
                currentStarted = false;
                current = queued.poll();
                call.end(null);
            }
            return progressed;
        } catch (Throwable thrown) {
            onTransferError(thrown);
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
        engine.activate(this);
    }

    /** Fails all pending work, once the ranks have agreed on the failure and UCX has released the user's buffers. */
    private boolean failPendingWork() {
        engine.transport().requestProgress();
        GroupFailure groupFailure = watchdog.agreedFailure();
        if (groupFailure == null || failure != null || !reclaimUserMemory()) {
            return false;
        }
        failure = groupFailure;
        if (currentStarted) {
            history.fail();
        }
        currentStarted = false;
        for (; current != null; current = queued.poll()) {
            current.end(groupFailure);
        }
        matching.fail(groupFailure);
        handler.stopped();
        if (!closed) {
            engine.onGroupFailed(this, groupFailure);
        }
        return true;
    }

    /** Returns true once UCX has released the user's buffers. Disconnects a peer that keeps them too long. */
    private boolean reclaimUserMemory() {
        int[] peers = channels.groupChannels().peersHoldingUserMemory();
        if (brokenSince == 0) {
            brokenSince = engine.ticker().nanos();
        } else if (engine.ticker().nanos() - brokenSince > Timeouts.BUFFER_RELEASE.toNanos()) {
            Arrays.stream(peers).forEach(peer -> engine.transport().peer(peer).disconnect("it does not answer"));
        }
        return peers.length == 0;
    }

    void checkDeadlines(long now) {
        consensus.checkDeadline(now);
        Call running = currentStarted ? current : null;
        watchdog.checkDeadlines(running, now);
        if (matching.isInUse() && !watchdog.isHalted()) {
            matching.checkDeadlines(running == null ? 0 : running.waited(now), now);
        }
    }

    private void releaseIfIdle() {
        if (released || hasWork() || !consensus.isDone() || (watchdog.isHalted() && watchdog.agreedFailure() == null)) {
            return;
        }
        released = true;
        if (!watchdog.isHalted()) {
            channels.sendToConnected(new ControlMessage.Left(history.entered()));
        }
        channels.groupChannels().close();
        consensus.close();
        persistentCalls.forEach(Call::release);
        persistentCalls.clear();
        engine.remove(this);
    }

    public RankChannels channels() {
        return channels;
    }

    public ScratchPool scratch() {
        return engine.scratch();
    }

    GroupChannels.Listener listener() {
        return new GroupChannels.Listener() {
            @Override
            public void received(int sender, ControlMessage message) {
                int rank = members.rankOf(sender);
                if (rank < 0) {
                    return;
                }
                if (message instanceof ConsensusMessage consensusMessage) {
                    consensus.received(rank, consensusMessage);
                } else if (!watchdog.handle(rank, message)) {
                    handler.received(rank, message);
                }
                activateIfHalted();
            }

            @Override
            public void opened(int sender, GroupChannels.TrafficClass trafficClass) {
                if (trafficClass == GroupChannels.TrafficClass.POINT_TO_POINT) {
                    matching.streamOf(members.rankOf(sender));
                }
            }

            @Override
            public void gone(Peer peer) {
                int rank = members.rankOf(peer.id());
                if (rank >= 0) {
                    watchdog.onPeerGone(rank, peer);
                    consensus.onPeerGone();
                    activateIfHalted();
                }
            }
        };
    }

    private void activateIfHalted() {
        if (watchdog.isHalted()) {
            engine.activate(this);
        }
    }
}
