package dev.collectives.internal.engine;

import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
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
 * Drives all of one rank's groups, under one lock. A thread that waits does the driving itself, for its own call and for all
 * asynchronous work, so a blocking call hands off to no other thread. When nobody waits, the {@link ProgressThread} does.
 */
public final class Engine implements AutoCloseable {
    /** Shorter asynchronous work is usually awaited before a woken thread could get to it. */
    private static final long WORTH_WAKING_BYTES = 256 << 10;

    private static final long PEEK_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long CLOSE_GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Fair, so that a thread that lets go for another really does. */
    private final TicketLock lock = new TicketLock();

    private final Transport transport;
    private Backoff backoff = new Backoff(false);
    private final ScratchPool scratch = new ScratchPool();
    private final Counters counters = new Counters();
    private Consumer<Team> failureListener = _ -> {};
    private final Set<Team> teams = new LinkedHashSet<>();
    /** The teams with work that any thread may advance. */
    private final List<Team> listed = new ArrayList<>();

    private final @Nullable ProgressThread progressThread;

    /** Counts waits, so that the progress thread can tell without the lock that callers are active. */
    private int waits;
    /** Waiting threads that have let go of the lock for a moment. */
    private volatile int away;
    /** Set now and then by the progress thread, for a busy caller to look at the clock and the control messages. */
    private volatile boolean choresAreDue;

    /** Set without the lock, which the progress thread would otherwise keep taking back. */
    private volatile boolean closing;

    private boolean closed;

    /** It takes over the worker, which a world of one does not have. */
    public Engine(
            @Nullable UcxWorker worker,
            MemberRecord self,
            TransportSettings settings,
            Transport.WorldListener listener) {

        transport = new Transport(worker, self, settings, this::runReentrantly, listener);
        progressThread = worker == null ? null : new ProgressThread(this, worker);
    }

    /** Control messages are handled from now on. The listener gets each group that fails, under the lock. */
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

    /** For all but the hot path, where the lambda would be garbage. */
    public <T> T locked(Supplier<T> action) {
        lock();
        try {
            return action.get();
        } finally {
            unlock();
        }
    }

    /** For looking in from outside: empty if the engine is closed, or an operator has held the lock for a second. */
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

    /** A user's operator may close a buffer, under the lock. */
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

    /** Says who the world is from now on. */
    public void enter(Members world) {
        requireOpen();
        transport.enter(IntStream.range(0, world.size()).map(world::peerId).toArray());
        List<Placement> placements =
                world.processes().stream().map(MemberRecord::placement).toList();
        backoff = new Backoff(placements
                .get(world.rank())
                .isCrowded(placements, Runtime.getRuntime().availableProcessors()));
    }

    /** A copy, so that they can be closed meanwhile. */
    public List<Team> teams() {
        return List.copyOf(teams);
    }

    /** Closes every other team now, failing whatever is pending there. */
    public void leaveAllBut(Team kept) {
        List.copyOf(teams).stream().filter(team -> !team.equals(kept)).forEach(Team::leave);
    }

    /** Drives until a task of the team is done. An interrupt breaks the group, since the call cannot be taken back. */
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
        // The progress thread makes way by leaving.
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

    /** Gives a task that nobody waits for yet its first push, and leaves the rest to whoever drives next. */
    public void started(Team team, Task task) {
        // With no progress thread there is no peer either, so all that can ever be done can be done now.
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

    /** Has the progress thread take over a team's work at once. */
    public void handOver(Team team) {
        list(team);
        if (progressThread != null && !closed) {
            progressThread.wake(true);
        }
    }

    /** Lends a hand, if no other thread is driving. It needs no lock. */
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

    /** Reads racily: a stale answer costs the progress thread one tick. */
    int waits() {
        return waits;
    }

    /** Whether a caller is waiting, and so does the driving and the chores itself. */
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
     * For the progress thread: drives until no work is left or another thread wants to. Tells whether all is done and
     * {@code prepareToSleep}, which runs under the lock, agreed.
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

    /** Gives pending calls a moment to finish, fails the rest, says goodbye, and closes UCX. */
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
            // A broken team gives up on UCX by itself, so this ends.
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
