package dev.collectives.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.transport.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes progress on all groups of one rank, under one lock. A thread that waits makes progress itself, on its own call
 * and on all asynchronous work, so a blocking call needs no other thread. When nobody waits, the {@link ProgressThread}
 * takes over.
 */
final class ProgressLoop {
    /** Asynchronous work below this size is usually awaited before a woken thread could reach it. */
    private static final long URGENT_WAKE_BYTES = 256 << 10;

    /** The lock is fair, so a thread that releases it for another thread cannot take it straight back. */
    final TicketLock lock;

    private final Transport transport;
    private final Counters counters;
    private final Ticker ticker;
    private final @Nullable ProgressThread progressThread;

    /** The groups that have work which any thread may advance. */
    @GuardedBy("lock")
    private final List<GroupState> activeGroups = new ArrayList<>();

    @GuardedBy("lock")
    private Backoff backoff = new Backoff(false);

    /** Counts calls of {@link #await}, so that the progress thread can tell that callers are active. */
    @GuardedBy("lock")
    private int waitCount;

    @GuardedBy("lock")
    private boolean closed;

    /** The number of waiting threads that have released the lock for a moment. */
    private volatile int parkedWaiters;

    /** The progress thread sets this on each tick, so that a busy caller checks deadlines and control messages. */
    private volatile boolean housekeepingDue;

    /** It is set without the lock, which the progress thread would otherwise keep taking back. */
    private volatile boolean closing;

    /** A world of one has no link, and needs no progress thread. */
    ProgressLoop(TicketLock lock, Transport transport, @Nullable ControlLink link, Counters counters, Ticker ticker) {
        this.transport = transport;
        this.counters = counters;
        this.ticker = ticker;
        this.lock = lock;
        progressThread = link == null ? null : new ProgressThread(this, link, ticker);
    }

    void startProgressThread() {
        if (progressThread != null) {
            progressThread.start();
        }
    }

    /** Takes the lock for a call from outside. A thread that already holds it is inside the user's code. */
    void enter() {
        if (lock.isHeldByCurrentThread()) {
            throw new IllegalStateException("An operator or a planner may not call the library");
        }
        lock.lock();
    }

    @GuardedBy("lock")
    void setOversubscribed(boolean oversubscribed) {
        backoff = new Backoff(oversubscribed);
    }

    /** Makes progress until the task is done. An interrupt fails the group, because a call cannot be cancelled. */
    @GuardedBy("lock")
    void await(GroupState group, Task task) {
        waitCount++;
        if (housekeepingDue && !closed) {
            housekeeping(null, ticker.nanos());
        }
        group.advance(task);
        if (!task.isDone()) {
            progressUntilDone(group, task);
        }
    }

    @GuardedBy("lock")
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
                long realNow = realTime(now);
                idleSince = backoff.justStoppedSpinning(idleRounds) ? realNow : idleSince;
                noProgressSince = noProgressSince == 0 ? realNow : noProgressSince;
                stalled = backoff.isStalled(realNow - noProgressSince);
                if (Thread.interrupted()) {
                    interrupted = true;
                    group.interrupted();
                }
                idle(group, idleRounds % 16 == 0, now, backoff.sleepNanos(realNow - idleSince));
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

    /** The backoff follows real time, or a thread whose ticker stands still would never get to sleep. */
    private long realTime(long now) {
        return ticker.equals(Ticker.SYSTEM) ? now : Ticker.SYSTEM.nanos();
    }

    @SuppressWarnings("ThreadPriorityCheck") // The rank that is awaited may need this very core.
    @GuardedBy("lock")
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

    @SuppressWarnings("NonAtomicVolatileUpdate") // It is written only under the lock.
    @GuardedBy("lock")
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
    @GuardedBy("lock")
    void startAsync(GroupState group, Task task) {
        // Without a progress thread there are no peers either, so all the work can be done now.
        boolean progressed;
        do {
            progressed = group.advance(null);
        } while (progressed && progressThread == null);
        if (!task.isDone()) {
            activate(group);
            wakeProgressThread(task.bytes() >= URGENT_WAKE_BYTES);
        }
    }

    /** Wakes the progress thread to take over a group's work at once. */
    @GuardedBy("lock")
    void progressInBackground(GroupState group) {
        activate(group);
        if (!closed) {
            wakeProgressThread(true);
        }
    }

    @GuardedBy("lock")
    @SuppressWarnings("GuardedBy") // The checker cannot tell that the thread's loop is this one.
    private void wakeProgressThread(boolean urgent) {
        if (progressThread != null) {
            progressThread.wake(urgent);
        }
    }

    /** Makes one round of progress, unless a thread holds the lock or waits for it. */
    void tryProgress() {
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

    @GuardedBy("lock")
    void activate(GroupState group) {
        if (!group.isActive()) {
            group.setActive(true);
            activeGroups.add(group);
        }
    }

    @GuardedBy("lock")
    private boolean advanceAndPoll() {
        boolean progressed = advanceActiveGroups();
        return pollIfNeeded() || progressed;
    }

    @GuardedBy("lock")
    private boolean pollIfNeeded() {
        return transport.needsProgress() && transport.poll();
    }

    @GuardedBy("lock")
    private boolean advanceActiveGroups() {
        boolean progressed = false;
        for (int i = activeGroups.size() - 1; i >= 0; i--) {
            GroupState group = activeGroups.get(i);
            progressed |= group.advance(null);
            if (!group.needsProgress()) {
                group.setActive(false);
                activeGroups.remove(i);
            }
        }
        return progressed;
    }

    /** Handles control messages, heartbeats and deadlines. Returns whether the transport had any event. */
    @GuardedBy("lock")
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
    @SuppressWarnings("GuardedBy")
    int waitCount() {
        return waitCount;
    }

    /** Returns whether a caller is parked in a wait. That caller does the progress and the housekeeping itself. */
    boolean hasParkedWaiter() {
        return parkedWaiters > 0;
    }

    /** Reads without the lock, like {@link #waitCount()}. */
    @SuppressWarnings("GuardedBy")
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
            long noProgressSince = Ticker.SYSTEM.nanos();
            long idleSince = 0;
            for (int idleRounds = 0; !closing && parkedWaiters == 0 && !lock.hasQueuedThreads(); ) {
                long now = ticker.nanos();
                boolean progressed = advanceActiveGroups();
                boolean hadEvents = housekeeping(null, now);
                if (!progressed && !hadEvents && activeGroups.isEmpty() && prepareToSleep.getAsBoolean()) {
                    return true;
                }
                long realNow = realTime(now);
                noProgressSince = progressed ? realNow : noProgressSince;
                idleRounds = progressed
                                || (hadEvents
                                        && (activeGroups.isEmpty() || !backoff.isStalled(realNow - noProgressSince)))
                        ? 0
                        : idleRounds + 1;
                idleSince = idleRounds == 1 ? realNow : idleSince;
                if (idleRounds > 0) {
                    idle(null, false, now, backoff.sleepNanos(realNow - idleSince));
                }
            }
            return false;
        } finally {
            lock.unlock();
        }
    }

    /** Begins to close. Returns only once the progress thread has ended, because it uses the link. */
    void stopProgressThread() {
        closing = true;
        if (progressThread != null) {
            progressThread.stop();
        }
    }

    boolean isClosing() {
        return closing;
    }

    /** From now on, only {@link #progressUntil} and threads that already wait make progress. */
    @GuardedBy("lock")
    void markClosed() {
        closed = true;
    }

    @GuardedBy("lock")
    boolean isClosed() {
        return closed;
    }

    /** Makes progress on the active groups until the condition holds or the time is up. */
    @GuardedBy("lock")
    void progressUntil(BooleanSupplier condition, long timeoutNanos) {
        for (long start = ticker.nanos(), now = start;
                !condition.getAsBoolean() && now - start < timeoutNanos;
                now = ticker.nanos()) {
            boolean progressed = advanceAndPoll();
            if (!housekeeping(null, now) && !progressed) {
                yieldLock(100_000);
            }
        }
    }
}
