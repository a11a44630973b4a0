package dev.collectives.internal.engine;

import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.internal.engine.fault.DecisionLog;
import dev.collectives.internal.engine.fault.GroupFailure;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.memory.ScratchPool;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.transport.TransportSettings;
import dev.collectives.internal.wire.MemberRecord;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
    private static final long URGENT_WAKE_BYTES = 256 << 10;

    /** The lock is fair, so a thread that releases it for another thread cannot take it straight back. */
    private final TicketLock lock;

    private final Ticker ticker;
    private final Transport transport;
    private final DecisionLog decisions = new DecisionLog();
    private Backoff backoff = new Backoff(false);
    private final ScratchPool scratch = new ScratchPool();
    private final Counters counters = new Counters();
    private Consumer<GroupState> failureListener = _ -> {};
    private final Set<GroupState> groups = new LinkedHashSet<>();
    /** The groups that have work which any thread may advance. */
    private final List<GroupState> activeGroups = new ArrayList<>();

    private final @Nullable ProgressThread progressThread;

    /**
     * Counts calls of {@link #await}, so that the progress thread can tell without the lock that callers are active.
     */
    private int waitCount;
    /** The number of waiting threads that have released the lock for a moment. */
    private volatile int parkedWaiters;
    /** The progress thread sets this on each tick, so that a busy caller checks deadlines and control messages. */
    private volatile boolean housekeepingDue;

    /** It is set without the lock, which the progress thread would otherwise keep taking back. */
    private volatile boolean closing;

    private boolean closed;

    /** Takes ownership of the link, which is null in a world of one. */
    public Engine(
            @Nullable ControlLink link,
            MemberRecord self,
            TransportSettings settings,
            Transport.WorldListener listener) {
        ticker = settings.ticker();
        lock = new TicketLock(ticker);
        transport = new Transport(link, self, settings, this::runReentrantly, listener);
        transport.addHandler(decisions);
        progressThread = link == null ? null : new ProgressThread(this, link);
    }

    /** Starts to handle control messages. {@code onFailure} is called under the lock for each group that fails. */
    public void start(Consumer<GroupState> onFailure) {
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
    public <T> Optional<T> tryInspect(Supplier<T> inspection) {
        if (!lock.tryLock(Timeouts.INSPECTION.toNanos())) {
            return Optional.empty();
        }
        try {
            return closed ? Optional.empty() : Optional.of(inspection.get());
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

    public Ticker ticker() {
        return ticker;
    }

    public Transport transport() {
        return transport;
    }

    DecisionLog decisions() {
        return decisions;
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

    public GroupState newGroup(GroupChannels channels, GroupMembers members) {
        requireOpen();
        GroupState group = new GroupState(this, channels, members);
        groups.add(group);
        GroupChannels.Listener listener = group.listener();
        channels.listen(listener);
        IntStream.range(0, members.size())
                .map(members::peerId)
                .filter(transport::isGone)
                .forEach(id -> listener.gone(transport.peer(id)));
        return group;
    }

    /** Sets the members of the world, at the start of an epoch. */
    public void enterWorld(GroupMembers world) {
        requireOpen();
        transport.setWorld(IntStream.range(0, world.size()).map(world::peerId).toArray());
        List<Placement> placements =
                world.processes().stream().map(MemberRecord::placement).toList();
        backoff = new Backoff(placements
                .get(world.rank())
                .isOversubscribed(placements, Runtime.getRuntime().availableProcessors()));
    }

    /** Returns a copy, so that the caller can close groups while it iterates. */
    public List<GroupState> groups() {
        return List.copyOf(groups);
    }

    /** Closes every other group now, and fails whatever is pending there. */
    public void leaveAllExcept(GroupState kept) {
        List.copyOf(groups).stream().filter(group -> !group.equals(kept)).forEach(GroupState::leave);
    }

    /** Makes progress until the task is done. An interrupt fails the group, because a call cannot be cancelled. */
    public void await(GroupState group, Task task) {
        waitCount++;
        if (housekeepingDue && !closed) {
            housekeeping(null, ticker.nanos());
        }
        group.advance(task);
        if (!task.isDone()) {
            progressUntilDone(group, task);
        }
    }

    private void progressUntilDone(GroupState group, Task task) {
        boolean interrupted = false;
        long idleSince = 0;
        long noProgressSince = 0;
        boolean stalled = false;
        for (int idleRounds = 0; ; ) {
            boolean progressed = group.advance(task);
            task.lastSpinAt = 0;
            if (housekeepingDue && !task.isDone()) {
                housekeeping(group, ticker.nanos());
            }
            if (task.isDone()) {
                break;
            }
            progressed |= advanceActiveGroups();
            if (progressed) {
                noProgressSince = 0;
                stalled = false;
            }
            idleRounds = (pollIfNeeded() && !stalled) || progressed ? 0 : idleRounds + 1;
            if (!backoff.spins(idleRounds)) {
                long now = ticker.nanos();
                idleSince = backoff.justStoppedSpinning(idleRounds) ? now : idleSince;
                noProgressSince = noProgressSince == 0 ? now : noProgressSince;
                stalled = backoff.isStalled(now - noProgressSince);
                if (Thread.interrupted()) {
                    interrupted = true;
                    group.interrupted();
                }
                idle(group, idleRounds % 16 == 0, now, backoff.sleepNanos(now - idleSince));
                counters.addWait(ticker.nanos() - now);
            } else if (lock.hasQueuedThreads()) {
                yieldLock(0);
            } else if (backoff.readsClock(idleRounds)) {
                task.lastSpinAt = ticker.nanos();
            } else {
                Thread.onSpinWait();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // The rank that is awaited may need this very core.
    private void idle(@Nullable GroupState group, boolean withHousekeeping, long now, long sleepNanos) {
        if ((sleepNanos > 0 || withHousekeeping) && housekeeping(group, now)) {
            return;
        }
        // The progress thread (no group) never hands the lock over here: it leaves its loop when another thread queues.
        if (sleepNanos == 0 && (group == null || !lock.hasQueuedThreads())) {
            Thread.yield();
        } else {
            yieldLock(sleepNanos);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // It is written only under the lock, which the caller holds.
    private void yieldLock(long sleepNanos) {
        parkedWaiters++;
        lock.unlock();
        LockSupport.parkNanos(Math.min(sleepNanos, ticker.maxSleepNanos()));
        lock.lock();
        parkedWaiters--;
    }

    /**
     * Advances a task that nobody waits for yet as far as it goes now. The next thread to make progress does the rest.
     */
    public void startAsync(GroupState group, Task task) {
        // Without a progress thread there are no peers either, so all the work can be done now.
        boolean progressed;
        do {
            progressed = group.advance(null);
        } while (progressed && progressThread == null);
        if (!task.isDone()) {
            activate(group);
            if (progressThread != null) {
                progressThread.wake(task.bytes() >= URGENT_WAKE_BYTES);
            }
        }
    }

    /** Wakes the progress thread to take over a group's work at once. */
    public void progressInBackground(GroupState group) {
        activate(group);
        if (progressThread != null && !closed) {
            progressThread.wake(true);
        }
    }

    /** Makes one round of progress, unless another thread holds the lock or waits for it. Call it without the lock. */
    public void tryProgress() {
        if (!lock.isHeldByCurrentThread() && !lock.hasQueuedThreads() && lock.tryLock()) {
            try {
                if (!closed && !advanceAndPoll()) {
                    housekeeping(null, ticker.nanos());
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

    void activate(GroupState group) {
        if (!group.active) {
            group.active = true;
            activeGroups.add(group);
        }
    }

    void onGroupFailed(GroupState group, GroupFailure groupFailure) {
        counters.addFailure(groupFailure.kind());
        failureListener.accept(group);
    }

    void remove(GroupState group) {
        groups.remove(group);
    }

    private boolean advanceAndPoll() {
        boolean progressed = advanceActiveGroups();
        return pollIfNeeded() || progressed;
    }

    private boolean pollIfNeeded() {
        return transport.needsProgress() && transport.poll();
    }

    private boolean advanceActiveGroups() {
        boolean progressed = false;
        for (int i = activeGroups.size() - 1; i >= 0; i--) {
            GroupState group = activeGroups.get(i);
            progressed |= group.advance(null);
            if (!group.needsProgress()) {
                group.active = false;
                activeGroups.remove(i);
            }
        }
        return progressed;
    }

    /** Handles control messages, heartbeats and deadlines. Returns whether the transport had any event. */
    private boolean housekeeping(@Nullable GroupState awaited, long now) {
        if (housekeepingDue) {
            housekeepingDue = false;
        }
        boolean hadEvents = transport.poll();
        transport.tick(now);
        if (awaited != null) {
            awaited.checkDeadlines(now);
        }
        for (int i = 0; i < activeGroups.size(); i++) {
            activeGroups.get(i).checkDeadlines(now);
        }
        return hadEvents;
    }

    /** Reads without the lock. A stale answer costs the progress thread one tick. */
    int waitCount() {
        return waitCount;
    }

    /** Returns whether a caller is parked in a wait. That caller does the progress and the housekeeping itself. */
    boolean hasParkedWaiter() {
        return parkedWaiters > 0;
    }

    boolean hasActiveGroups() {
        return !activeGroups.isEmpty();
    }

    void requestHousekeeping() {
        housekeepingDue = true;
    }

    /**
     * Makes progress on the progress thread, until no work is left or another thread wants the lock. Returns true if no
     * work is left and {@code prepareToSleep}, which runs under the lock, returned true.
     */
    boolean progress(BooleanSupplier prepareToSleep) {
        if (parkedWaiters > 0 || !lock.tryLock()) {
            return false;
        }
        try {
            long noProgressSince = ticker.nanos();
            long idleSince = 0;
            for (int idleRounds = 0; !closing && parkedWaiters == 0 && !lock.hasQueuedThreads(); ) {
                long now = ticker.nanos();
                boolean progressed = advanceActiveGroups();
                boolean hadEvents = housekeeping(null, now);
                if (!progressed && !hadEvents && activeGroups.isEmpty() && prepareToSleep.getAsBoolean()) {
                    return true;
                }
                noProgressSince = progressed ? now : noProgressSince;
                idleRounds = progressed
                                || (hadEvents && (activeGroups.isEmpty() || !backoff.isStalled(now - noProgressSince)))
                        ? 0
                        : idleRounds + 1;
                idleSince = idleRounds == 1 ? now : idleSince;
                if (idleRounds > 0) {
                    idle(null, false, now, backoff.sleepNanos(now - idleSince));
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
            List.copyOf(groups).forEach(GroupState::close);
            progressUntilGroupsReleased(Timeouts.CLOSE_GRACE.toNanos());
            List.copyOf(groups).forEach(GroupState::leave);
            groups.forEach(this::activate);
            // A failed group disconnects any peer that keeps its buffers too long, so this wait ends.
            progressUntilGroupsReleased(Long.MAX_VALUE);
            transport.close();
            scratch.close();
        });
    }

    private void progressUntilGroupsReleased(long timeoutNanos) {
        for (long start = ticker.nanos(), now = start;
                !groups.isEmpty() && now - start < timeoutNanos;
                now = ticker.nanos()) {
            boolean progressed = advanceAndPoll();
            if (!housekeeping(null, now) && !progressed) {
                yieldLock(100_000);
            }
        }
    }
}
