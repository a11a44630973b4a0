package dev.collectives.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.transport.Transport;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes rounds of progress on all groups of one rank, under one lock. The {@link Waiters} make them while they wait, so
 * a blocking call needs no other thread. When none does, the {@link ProgressThread} takes over.
 */
@SuppressWarnings("GuardedBy") // The checker cannot tell that the waiters and the thread have this loop's lock.
final class ProgressLoop {
    /** Asynchronous work below this size is usually awaited before a woken thread could reach it. */
    private static final long URGENT_WAKE_BYTES = 256 << 10;

    /** A world of one has no progress thread, so a timer advances what waits for a device there. */
    private static final long DEVICE_POLL_NANOS = 200_000;

    final EngineLock lock;
    final Ticker ticker;
    final Waiters waiters;
    final Completions completions;
    private final Transport transport;
    private final @Nullable ProgressThread progressThread;

    /** The groups that have work which any thread may advance. */
    @GuardedBy("lock")
    private final List<GroupState> activeGroups = new ArrayList<>();

    /** The actions of threads that could not get the lock. */
    private final Queue<Runnable> deferred = new ConcurrentLinkedQueue<>();

    @GuardedBy("lock")
    private Backoff backoff = new Backoff(false, false, null);

    /** The progress thread sets this on each tick, so that a busy caller checks deadlines and control messages. */
    private volatile boolean housekeepingDue;

    /** It is set without the lock, which the progress thread would otherwise keep taking back. */
    private volatile boolean closing;

    /** A world of one has no link, and needs no progress thread. */
    ProgressLoop(EngineLock lock, Transport transport, @Nullable ControlLink link, Counters counters, Ticker ticker) {
        this.transport = transport;
        this.ticker = ticker;
        this.lock = lock;
        completions = new Completions(ticker.scheduler());
        waiters = new Waiters(this, counters);
        progressThread = link == null ? null : new ProgressThread(this, link);
    }

    void startProgressThread() {
        if (progressThread != null) {
            progressThread.start();
        }
    }

    /** Returns whether the active groups advance even if no caller waits. */
    boolean hasProgressThread() {
        return progressThread != null && !closing;
    }

    @GuardedBy("lock")
    void wakeProgressThread(boolean urgent) {
        if (progressThread != null && !closing) {
            progressThread.wake(urgent);
        }
    }

    /** Has the progress thread wake the sleeping driver at the link's next event. */
    @GuardedBy("lock")
    void watchLink() {
        if (progressThread != null && !closing) {
            progressThread.watchLink();
        }
    }

    /** Tells the peers of the active groups, and of one more, whether to wake this rank. */
    @GuardedBy("lock")
    void setSleeping(@Nullable GroupState awaited, boolean sleeping) {
        if (awaited != null && !awaited.active) {
            awaited.setSleeping(sleeping);
        }
        for (int i = 0; i < activeGroups.size(); i++) {
            activeGroups.get(i).setSleeping(sleeping);
        }
        // The notice must be visible before the rings are polled for the last time.
        VarHandle.fullFence();
    }

    /** Tells the progress thread to stop. Any thread may call this. */
    void beginClosing() {
        closing = true;
    }

    boolean isClosing() {
        return closing;
    }

    /** Waits until the progress thread has stopped, because it uses the link. */
    @GuardedBy("lock")
    void awaitProgressThread() {
        if (progressThread != null) {
            progressThread.awaitEnd();
        }
    }

    @GuardedBy("lock")
    void setBackoff(Backoff backoff) {
        this.backoff = backoff;
    }

    Backoff backoff() {
        return backoff;
    }

    /** Returns the time that the backoff follows. A thread whose ticker stands still must get to sleep too. */
    long backoffTime(long now) {
        return ticker.equals(Ticker.SYSTEM) ? now : ticker.scheduler().nanos();
    }

    /** Runs an action under the lock, before the next call starts. Any thread may call this. */
    void defer(Runnable action) {
        deferred.add(action);
        housekeepingDue = true;
    }

    /** Advances a task that nobody waits for yet as far as it goes now. The next thread to make progress does the rest. */
    @GuardedBy("lock")
    void startAsync(GroupState group, Task task) {
        runDeferred();
        if (task.isDone()) {
            return;
        }
        // Without a progress thread there are no peers either, so all the work can be done now.
        boolean progressed;
        do {
            progressed = group.advance(null);
        } while (progressed && progressThread == null);
        if (!task.isDone()) {
            wakeProgressThread(task.bytes() >= URGENT_WAKE_BYTES);
            if (progressThread == null && task.isOnDevice()) {
                LibraryThreads.poll(DEVICE_POLL_NANOS, () -> advanceAlone(task));
            }
        }
    }

    /** Does all the work that needs no wait, also that behind the task, and returns whether the task needs no more. */
    private boolean advanceAlone(Task task) {
        if (!lock.tryLockUncontended()) {
            return closing;
        }
        try {
            boolean progressed = true;
            while (progressed && !closing) {
                progressed = advanceActiveGroups() || housekeeping(null, ticker.nanos());
            }
            return task.isDone() || closing;
        } finally {
            lock.unlock();
        }
    }

    /** Wakes the progress thread to take over a group's work at once. */
    @GuardedBy("lock")
    void progressInBackground(GroupState group) {
        activate(group);
        wakeProgressThread(true);
    }

    /** Makes one round of progress, unless a thread holds the lock or wants it. */
    void tryProgress() {
        if (lock.tryLockUncontended()) {
            try {
                if (!closing && !advanceAndPoll()) {
                    housekeeping(null, ticker.nanos());
                }
            } finally {
                lock.unlock();
            }
        }
    }

    /** Makes progress on the active groups until the condition holds, or the time is up. */
    @GuardedBy("lock")
    void progressUntil(BooleanSupplier condition, Duration timeout) {
        Deadline deadline = Deadline.forClosing(timeout, ticker);
        while (!condition.getAsBoolean() && !deadline.hasPassed()) {
            boolean progressed = false;
            try {
                progressed = advanceAndPoll();
                progressed |= housekeeping(null, ticker.nanos());
            } catch (Throwable thrown) {
                ticker.scheduler().report(thrown);
                waiters.sleep(LibraryThreads.PAUSE_AFTER_ERROR_NANOS);
            }
            if (!progressed) {
                waiters.sleep(100_000);
            }
        }
    }

    @GuardedBy("lock")
    void activate(GroupState group) {
        if (!group.active) {
            activeGroups.add(group);
            group.active = true;
        }
    }

    /** Reads without the lock. A stale answer costs the progress thread one tick. */
    boolean hasActiveGroups() {
        return !activeGroups.isEmpty();
    }

    @GuardedBy("lock")
    boolean advanceActiveGroups() {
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

    boolean linkNeedsProgress() {
        return transport.needsProgress();
    }

    @GuardedBy("lock")
    boolean pollIfNeeded() {
        return transport.needsProgress() && transport.poll();
    }

    boolean isHousekeepingDue() {
        return housekeepingDue;
    }

    void requestHousekeeping() {
        housekeepingDue = true;
    }

    @GuardedBy("lock")
    void housekeepingIfDue(@Nullable GroupState awaited) {
        if (housekeepingDue) {
            housekeeping(awaited, ticker.nanos());
        }
    }

    /**
     * Handles control messages, heartbeats and deadlines. An error in one of these does not hold up the others. Returns
     * whether the transport had any event.
     */
    @GuardedBy("lock")
    boolean housekeeping(@Nullable GroupState awaited, long now) {
        if (housekeepingDue) {
            housekeepingDue = false;
        }
        try {
            runDeferred();
            return transport.poll();
        } finally {
            transport.tick(now);
            completions.dispatch();
            if (awaited != null) {
                awaited.checkDeadlines(now);
            }
            for (int i = 0; i < activeGroups.size(); i++) {
                activeGroups.get(i).checkDeadlines(now);
            }
        }
    }

    @GuardedBy("lock")
    private void runDeferred() {
        for (Runnable action = deferred.peek(); action != null; action = deferred.peek()) {
            action.run();
            deferred.remove();
        }
    }

    @GuardedBy("lock")
    private boolean advanceAndPoll() {
        boolean progressed = advanceActiveGroups();
        return pollIfNeeded() || progressed;
    }
}
