package dev.collectives.internal.engine;

import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.internal.engine.fault.Verdict;
import dev.collectives.internal.memory.ScratchPool;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.Port;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.transport.TransportSettings;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.UcxWorker;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes progress on all groups of one rank, under one lock. A thread that waits makes progress itself, on its own call
 * and on all asynchronous work, so a blocking call needs no other thread. When nobody waits, the {@link ProgressThread}
 * takes over.
 */
public final class Engine implements AutoCloseable {
    /** Asynchronous work below this size is usually awaited before a woken thread could reach it. */
    private static final long WORTH_WAKING_BYTES = 256 << 10;

    private static final long PEEK_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long CLOSE_GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** The lock is fair, so a thread that releases it for another thread cannot take it straight back. */
    private final TicketLock lock = new TicketLock();

    private final Transport transport;
    private Backoff backoff = new Backoff(false);
    private final ScratchPool scratch = new ScratchPool();
    private final Counters counters = new Counters();
    private Consumer<Team> failureListener = _ -> {};
    private final Set<Team> teams = new LinkedHashSet<>();
    /** The groups that have work which any thread may advance. */
    private final List<Team> listed = new ArrayList<>();

    private final @Nullable ProgressThread progressThread;

    /**
     * Counts calls of {@link #await}, so that the progress thread can tell without the lock that callers are active.
     */
    private int waits;
    /** The number of waiting threads that have released the lock for a moment. */
    private volatile int away;
    /** The progress thread sets this on each tick, so that a busy caller checks deadlines and control messages. */
    private volatile boolean choresAreDue;

    /** It is set without the lock, which the progress thread would otherwise keep taking back. */
    private volatile boolean closing;

    private boolean closed;

    /** Takes ownership of the worker, which is null in a world of one. */
    public Engine(
            @Nullable UcxWorker worker,
            MemberRecord self,
            TransportSettings settings,
            Transport.WorldListener listener) {

        transport = new Transport(worker, self, settings, this::runReentrantly, listener);
        progressThread = worker == null ? null : new ProgressThread(this, worker);
    }

    /** Starts to handle control messages. {@code onFailure} is called under the lock for each group that fails. */
    public void start(Consumer<Team> onFailure) {
        failureListener = onFailure;
        if (progressThread != null) {
            progressThread.start();
        }
    }

    public void lock() {
        if (lock.isHeldByCurrentThread()) {
            throw new IllegalStateException("An operator or a planner may not call the library");
        }
        lock.lock();
    }

    public void unlock() {
        lock.unlock();
    }

    /** Runs an action under the lock. The hot path uses {@link #lock} instead, because a lambda would allocate. */
    public <T> T locked(Supplier<T> action) {
        lock();
        try {
            return action.get();
        } finally {
            unlock();
        }
    }

    /**
     * Runs a read-only action under the lock. Returns empty if the engine is closed, or if the lock stays taken for a
     * second, as by a slow operator.
     */
    public <T> Optional<T> peek(Supplier<T> look) {
        if (!lock.tryLock(PEEK_NANOS)) {
            return Optional.empty();
        }
        try {
            return closed ? Optional.empty() : Optional.of(look.get());
        } finally {
            lock.unlock();
        }
    }

    public void runLocked(Runnable action) {
        locked(() -> {
            action.run();
            return true;
        });
    }

    /**
     * Unlike {@link #runLocked}, this allows re-entry, because a user's operator may close a buffer while it runs under
     * the lock.
     */
    private void runReentrantly(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    public boolean isClosing() {
        return closing;
    }

    public Transport transport() {
        return transport;
    }

    public Counters counters() {
        return counters;
    }

    public ScratchPool scratch() {
        return scratch;
    }

    public SharedBuffer allocate(DataType type, long bytes) {
        requireOpen();
        return transport.allocate(type, bytes);
    }

    public Team newTeam(Port port, Members members) {
        requireOpen();
        Team team = new Team(this, port, members);
        teams.add(team);
        Port.Listener listener = team.listener();
        port.listen(listener);
        IntStream.range(0, members.size())
                .map(members::peerId)
                .filter(transport::isGone)
                .forEach(id -> listener.gone(transport.peer(id)));
        return team;
    }

    /** Sets the members of the world, at the start of an epoch. */
    public void enter(Members world) {
        requireOpen();
        transport.enter(IntStream.range(0, world.size()).map(world::peerId).toArray());
        List<Placement> placements =
                world.processes().stream().map(MemberRecord::placement).toList();
        backoff = new Backoff(placements
                .get(world.rank())
                .isCrowded(placements, Runtime.getRuntime().availableProcessors()));
    }

    /** Returns a copy, so that the caller can close groups while it iterates. */
    public List<Team> teams() {
        return List.copyOf(teams);
    }

    /** Closes every other group now, and fails whatever is pending there. */
    public void leaveAllBut(Team kept) {
        List.copyOf(teams).stream().filter(team -> !team.equals(kept)).forEach(Team::leave);
    }

    /** Makes progress until the task is done. An interrupt fails the group, because a call cannot be cancelled. */
    public void await(Team team, Task task) {
        waits++;
        if (choresAreDue && !closed) {
            doChores(null, System.nanoTime());
        }
        team.advance(task);
        if (!task.isDone()) {
            drive(team, task);
        }
    }

    private void drive(Team team, Task task) {
        boolean interrupted = false;
        long idleSince = 0;
        long stillSince = 0;
        boolean stalled = false;
        for (int idle = 0; ; ) {
            boolean moved = team.advance(task);
            task.spunAt = 0;
            if (choresAreDue && !task.isDone()) {
                doChores(team, System.nanoTime());
            }
            if (task.isDone()) {
                break;
            }
            moved |= advanceListed();
            if (moved) {
                stillSince = 0;
                stalled = false;
            }
            idle = (pollIfAsked() && !stalled) || moved ? 0 : idle + 1;
            if (!backoff.spins(idle)) {
                long now = System.nanoTime();
                idleSince = backoff.justStoppedSpinning(idle) ? now : idleSince;
                stillSince = stillSince == 0 ? now : stillSince;
                stalled = backoff.isStalled(now - stillSince);
                if (Thread.interrupted()) {
                    interrupted = true;
                    team.interrupted();
                }
                rest(team, idle % 16 == 0, now, backoff.sleepNanos(now - idleSince));
                counters.waited(System.nanoTime() - now);
            } else if (lock.hasQueuedThreads()) {
                stepAside(0);
            } else if (backoff.readsClock(idle)) {
                task.spunAt = System.nanoTime();
            } else {
                Thread.onSpinWait();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // The rank that is awaited may need this very core.
    private void rest(@Nullable Team team, boolean choresToo, long now, long sleepNanos) {
        if ((sleepNanos > 0 || choresToo) && doChores(team, now)) {
            return;
        }
        // The progress thread (no group) never hands the lock over here: it leaves its loop when another thread queues.
        if (sleepNanos == 0 && (team == null || !lock.hasQueuedThreads())) {
            Thread.yield();
        } else {
            stepAside(sleepNanos);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // It is written only under the lock, which the caller holds.
    private void stepAside(long sleepNanos) {
        away++;
        lock.unlock();
        LockSupport.parkNanos(sleepNanos);
        lock.lock();
        away--;
    }

    /**
     * Advances a task that nobody waits for yet as far as it goes now. The next thread to make progress does the rest.
     */
    public void started(Team team, Task task) {
        // Without a progress thread there are no peers either, so all the work can be done now.
        boolean moved;
        do {
            moved = team.advance(null);
        } while (moved && progressThread == null);
        if (!task.isDone()) {
            list(team);
            if (progressThread != null) {
                progressThread.wake(task.bytes() >= WORTH_WAKING_BYTES);
            }
        }
    }

    /** Wakes the progress thread to take over a group's work at once. */
    public void handOver(Team team) {
        list(team);
        if (progressThread != null && !closed) {
            progressThread.wake(true);
        }
    }

    /** Makes one round of progress, unless another thread holds the lock or waits for it. Call it without the lock. */
    public void nudge() {
        if (!lock.isHeldByCurrentThread() && !lock.hasQueuedThreads() && lock.tryLock()) {
            try {
                if (!closed && !advanceOthers()) {
                    doChores(null, System.nanoTime());
                }
            } finally {
                lock.unlock();
            }
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The world is closed");
        }
    }

    void list(Team team) {
        if (!team.listed) {
            team.listed = true;
            listed.add(team);
        }
    }

    void failed(Team team, Verdict verdict) {
        counters.failed(verdict.kind());
        failureListener.accept(team);
    }

    void forget(Team team) {
        teams.remove(team);
    }

    private boolean advanceOthers() {
        boolean moved = advanceListed();
        return pollIfAsked() || moved;
    }

    private boolean pollIfAsked() {
        return transport.needsProgress() && transport.poll();
    }

    private boolean advanceListed() {
        boolean moved = false;
        for (int i = listed.size() - 1; i >= 0; i--) {
            Team team = listed.get(i);
            moved |= team.advance(null);
            if (!team.needsTending()) {
                team.listed = false;
                listed.remove(i);
            }
        }
        return moved;
    }

    /** Handles control messages, heartbeats and deadlines. Returns whether the transport had any event. */
    private boolean doChores(@Nullable Team awaited, long now) {
        if (choresAreDue) {
            choresAreDue = false;
        }
        boolean happened = transport.poll();
        transport.tick(now);
        if (awaited != null) {
            awaited.watch(now);
        }
        for (int i = 0; i < listed.size(); i++) {
            listed.get(i).watch(now);
        }
        return happened;
    }

    /** Reads without the lock. A stale answer costs the progress thread one tick. */
    int waits() {
        return waits;
    }

    /** Returns whether a caller is parked in a wait. That caller does the progress and the housekeeping itself. */
    boolean hasSleepingCaller() {
        return away > 0;
    }

    boolean hasListedWork() {
        return !listed.isEmpty();
    }

    void requestChores() {
        choresAreDue = true;
    }

    /**
     * Makes progress on the progress thread, until no work is left or another thread wants the lock. Returns true if no
     * work is left and {@code prepareToSleep}, which runs under the lock, returned true.
     */
    boolean tend(BooleanSupplier prepareToSleep) {
        if (away > 0 || !lock.tryLock()) {
            return false;
        }
        try {
            long stillSince = System.nanoTime();
            long idleSince = 0;
            for (int idle = 0; !closing && away == 0 && !lock.hasQueuedThreads(); ) {
                long now = System.nanoTime();
                boolean moved = advanceListed();
                boolean heard = doChores(null, now);
                if (!moved && !heard && listed.isEmpty() && prepareToSleep.getAsBoolean()) {
                    return true;
                }
                stillSince = moved ? now : stillSince;
                idle = moved || (heard && (listed.isEmpty() || !backoff.isStalled(now - stillSince))) ? 0 : idle + 1;
                idleSince = idle == 1 ? now : idleSince;
                if (idle > 0) {
                    rest(null, false, now, backoff.sleepNanos(now - idleSince));
                }
            }
            return false;
        } finally {
            lock.unlock();
        }
    }

    /** Gives pending calls a moment to finish, fails the rest, says goodbye to the peers, and closes UCX. */
    @Override
    public void close() {
        closing = true;
        if (progressThread != null) {
            progressThread.stop();
        }
        runLocked(() -> {
            if (closed) {
                return;
            }
            closed = true;
            List.copyOf(teams).forEach(Team::close);
            driveUntilTeamsAreGone(CLOSE_GRACE_NANOS);
            List.copyOf(teams).forEach(Team::leave);
            teams.forEach(this::list);
            // A failed group disconnects any peer that keeps its buffers too long, so this wait ends.
            driveUntilTeamsAreGone(Long.MAX_VALUE);
            transport.close();
            scratch.close();
        });
    }

    private void driveUntilTeamsAreGone(long patienceNanos) {
        for (long start = System.nanoTime(), now = start;
                !teams.isEmpty() && now - start < patienceNanos;
                now = System.nanoTime()) {
            boolean moved = advanceOthers();
            if (!doChores(null, now) && !moved) {
                stepAside(100_000);
            }
        }
    }
}
