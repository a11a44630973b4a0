package dev.collectives.internal.engine;

import dev.collectives.CollectiveException;
import dev.collectives.internal.engine.exec.Call;
import dev.collectives.internal.engine.exec.History;
import dev.collectives.internal.engine.fault.Agreement;
import dev.collectives.internal.engine.fault.Council;
import dev.collectives.internal.engine.fault.Supervisor;
import dev.collectives.internal.engine.fault.Verdict;
import dev.collectives.internal.engine.p2p.Mailbox;
import dev.collectives.internal.engine.p2p.Message;
import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.SignatureMismatch;
import dev.collectives.internal.memory.ScratchPool;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.transport.Port;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.Deliberation;
import dev.collectives.internal.wire.GroupLog;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The engine's state of one group on one rank: its collective calls in order, its point-to-point messages, and its
 * failure.
 */
public final class Team {
    /** How long a failed call waits for UCX to release its buffers, before it cuts the connection. */
    private static final long LET_GO_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Engine engine;
    private final Members members;
    private final Channels channels;
    private final History history;
    private final Bell bell;
    private final Supervisor supervisor;
    private final Mailbox mailbox;
    private final Council council;
    private final Queue<Call> queued = new ArrayDeque<>();
    private final Set<Call> reserved = new HashSet<>();

    /** The call at the head of the queue. */
    private @Nullable Call current;

    private boolean begun;
    /**
     * The call that a thread is blocked in. Only that thread runs it, because its memory may be confined to that
     * thread.
     */
    private @Nullable Call blocking;

    private long caller;
    private int claims;
    private boolean closed;
    private boolean released;

    /** The failure that all other threads get, once one thread has begun to replace the world. */
    private @Nullable Verdict retirement;

    private long retiredBy;
    private long brokenSince;
    private volatile @Nullable Verdict failure;

    /** Whether the group is among the engine's active groups, which any thread may advance. */
    boolean listed;

    Team(Engine engine, Port port, Members members) {
        this.engine = engine;
        this.members = members;
        channels = new Channels(port, members);
        history = new History(members.name());
        bell = new Bell(members, channels);
        supervisor = new Supervisor(members, channels, history);
        mailbox = new Mailbox(members, channels, supervisor);
        council = new Council(engine.transport(), members, channels, supervisor);
    }

    public Engine engine() {
        return engine;
    }

    public Members members() {
        return members;
    }

    /** Returns why the group has failed, or null. It needs no lock. */
    public @Nullable CollectiveException failure() {
        Verdict verdict = failure;
        return verdict == null ? null : verdict.toException();
    }

    public Bell bell() {
        return bell;
    }

    /** Returns a snapshot of the group with its latest {@code calls} calls. */
    public GroupLog log(int calls, long now) {
        return new Logbook(members, history, mailbox).write(calls, begun ? current : null, failure, now);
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
        retirement = new Verdict(Verdict.Kind.PEER_FAILED, lost, message, null);
        retiredBy = Thread.currentThread().threadId();
    }

    public void reinstate() {
        retirement = null;
    }

    /** Returns how many calls and messages the group has had. */
    public long activity() {
        return history.entered() + mailbox.posted();
    }

    public void requireOpen() {
        if (retirement != null && retiredBy != Thread.currentThread().threadId()) {
            throw retirement.toException();
        }
        if (closed) {
            throw new IllegalStateException("Group '" + members.name() + "' is closed");
        }
    }

    /** Makes this the only thread that may make collective calls, until {@link #unclaim}. Claims nest. */
    public void claim() {
        requireCaller();
        caller = Thread.currentThread().threadId();
        claims++;
    }

    /** Throws unless this thread could {@link #claim} the group. */
    public void requireCaller() {
        requireOpen();
        if (claims > 0 && caller != Thread.currentThread().threadId()) {
            throw new IllegalStateException("Another thread is in a call on group '" + members.name()
                    + "', and all ranks must make their calls in one order. Give each thread a duplicate() of the group,"
                    + " or submit the work through CollectiveJobs");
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
        engine.started(this, call);
    }

    /** Throws if {@code limit} calls, or as many messages, are already pending. */
    public void requireRoom(int limit) {
        if (queued.size() >= limit || mailbox.pendingCount() >= limit) {
            throw new IllegalStateException(
                    "Group '%s' has %d calls or messages pending, which is all that collectives.limits.queued-calls allows. Await some first"
                            .formatted(members.name(), limit));
        }
    }

    /** Posts a send or a receive. Follow it with {@link Engine#await} or {@link Engine#startAsync}. */
    public void post(Message message, long timeoutNanos) {
        requireWhole();
        message.submitted(timeoutNanos);
        mailbox.post(message);
        engine.list(this);
    }

    /** Binds a persistent call and reserves its scratch, until the call or the group is released. */
    public void reserve(Call call) {
        requireWhole();
        reserved.add(call);
        if (!supervisor.isHalted()) {
            call.reserve();
        }
    }

    public void release(Call call) {
        reserved.remove(call);
        call.release();
    }

    /** Waits until the survivors have agreed on the group's successor. It also works on a failed group. */
    public Council.Result agree(String call, Deliberation.Purpose purpose, Agreement.Draft draft, long timeoutNanos) {
        claim();
        try {
            council.convene(call, purpose, draft, timeoutNanos);
            engine.await(this, council);
            return council.result();
        } finally {
            unclaim();
        }
    }

    public void abort(String what, @Nullable Throwable cause) {
        abort(Verdict.Kind.ABORTED, what, cause);
    }

    void interrupted() {
        abort(Verdict.Kind.INTERRUPTED, "was interrupted", new InterruptedException());
    }

    private void abort(Verdict.Kind kind, String what, @Nullable Throwable cause) {
        council.adjourn(what, cause);
        if (!released) {
            supervisor.fail(kind, List.of(members.rank()), members.describe(members.rank()) + " " + what, cause);
            engine.handOver(this);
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
        council.adjourn("has left", null);
        bell.wake();
        if (hasWork() && !supervisor.isHalted()) {
            supervisor.fail(
                    Verdict.Kind.PEER_FAILED,
                    List.of(members.rank()),
                    members.describe(members.rank()) + " has left",
                    null);
        }
        supervisor.hurry();
        releaseIfIdle();
        if (!released) {
            engine.handOver(this);
        }
    }

    private void requireWhole() {
        Verdict verdict = failure;
        if (verdict != null) {
            throw verdict.toException();
        }
    }

    private void submit(Call call, long timeoutNanos) {
        requireWhole();
        call.submitted(timeoutNanos);
        call.addUsers(1);
        if (current == null) {
            current = call;
        } else {
            queued.add(call);
        }
    }

    private boolean hasWork() {
        return current != null || mailbox.hasWork();
    }

    /** Returns whether the group has work that no blocked thread is responsible for. */
    @SuppressWarnings("ReferenceEquality")
    boolean needsTending() {
        return (current != null && current != blocking)
                || !queued.isEmpty()
                || mailbox.hasWork()
                || (supervisor.isHalted() && failure == null);
    }

    /** Does all the work that needs no wait. {@code awaited} is the task that the calling thread waits for, if any. */
    boolean advance(@Nullable Task awaited) {
        boolean moved = supervisor.isHalted() ? failPendingWork() : advanceTransfers(awaited);
        if (closed) {
            releaseIfIdle();
        }
        return moved;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean advanceTransfers(@Nullable Task awaited) {
        try {
            boolean moved = ((listed && mailbox.hasWork()) || mailbox.isRelieving()) && mailbox.advance();
            for (Call call = current;
                    call != null && (call != blocking || call == awaited) && !supervisor.isHalted();
                    call = current) {
                if (!begun) {
                    begun = true;
                    history.enter(call);
                    call.begin();
                }
                moved |= call.advance();
                if (!call.hasRunOut()) {
                    history.startClock();
                    break;
                }
                history.leave(call);
                begun = false;
                current = queued.poll();
                call.end(null);
            }
            return moved;
        } catch (Throwable thrown) {
            blame(thrown);
            return true;
        }
    }

    private void blame(Throwable thrown) {
        switch (thrown) {
            case SignatureMismatch stray -> supervisor.dispute(stray);
            case LinkFailure broken -> {
                // The peer may already have sent the real cause.
                engine.transport().poll();
                supervisor.transferFailed(members.rankOf(broken.peerId()), String.valueOf(broken.getMessage()));
            }
            default -> abort("failed with " + thrown, thrown);
        }
        engine.list(this);
    }

    /** Fails all pending work, once the ranks have agreed on the failure and UCX has released the user's buffers. */
    private boolean failPendingWork() {
        engine.transport().askForProgress();
        Verdict verdict = supervisor.verdict();
        if (verdict == null || failure != null || !reclaimUserMemory()) {
            return false;
        }
        failure = verdict;
        if (begun) {
            history.fail();
        }
        begun = false;
        for (; current != null; current = queued.poll()) {
            current.end(verdict);
        }
        mailbox.fail(verdict);
        bell.wake();
        if (!closed) {
            engine.failed(this, verdict);
        }
        return true;
    }

    /** Returns true once UCX has released the user's buffers. Disconnects a peer that keeps them too long. */
    private boolean reclaimUserMemory() {
        int[] peers = channels.port().holdingUserMemory();
        if (brokenSince == 0) {
            brokenSince = System.nanoTime();
        } else if (System.nanoTime() - brokenSince > LET_GO_NANOS) {
            Arrays.stream(peers).forEach(peer -> engine.transport().peer(peer).disconnect("it does not answer"));
        }
        return peers.length == 0;
    }

    void watch(long now) {
        council.watch(now);
        Call running = begun ? current : null;
        supervisor.watch(running, now);
        if (mailbox.isInUse() && !supervisor.isHalted()) {
            mailbox.watch(running == null ? 0 : running.waited(now), now);
        }
    }

    private void releaseIfIdle() {
        if (released || hasWork() || !council.isDone() || (supervisor.isHalted() && supervisor.verdict() == null)) {
            return;
        }
        released = true;
        if (!supervisor.isHalted()) {
            channels.tellContacts(new ControlMessage.Left(history.entered()));
        }
        channels.port().close();
        council.close();
        reserved.forEach(Call::release);
        reserved.clear();
        engine.forget(this);
    }

    public Channels channels() {
        return channels;
    }

    public ScratchPool scratch() {
        return engine.scratch();
    }

    Port.Listener listener() {
        return new Port.Listener() {
            @Override
            public void received(int sender, ControlMessage message) {
                int rank = members.rankOf(sender);
                if (rank < 0) {
                    return;
                }
                if (message instanceof Deliberation deliberation) {
                    council.received(rank, deliberation);
                } else if (message instanceof ControlMessage.Summons(long round)) {
                    bell.heard(round);
                } else {
                    supervisor.received(rank, message);
                }
                listIfHalted();
            }

            @Override
            public void opened(int sender, Port.Lane lane) {
                if (lane == Port.Lane.POINT_TO_POINT) {
                    mailbox.meet(members.rankOf(sender));
                }
            }

            @Override
            public void gone(Peer peer) {
                int rank = members.rankOf(peer.id());
                if (rank >= 0) {
                    supervisor.gone(rank, peer);
                    council.noteAbsence();
                    listIfHalted();
                }
            }
        };
    }

    private void listIfHalted() {
        if (supervisor.isHalted()) {
            engine.list(this);
        }
    }
}
