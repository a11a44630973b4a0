package dev.collectives.internal.engine;

import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets callers wait for their tasks, under the engine's lock.
 *
 * <p>A waiter is a <i>driver</i> at first: it makes progress itself, on its own task and on all asynchronous work. A
 * driver that is not needed becomes a <i>follower</i>, which sleeps until its own task is done. So thousands of threads
 * can wait at the cost of one. The thread of a blocking collective call always drives, because only it runs that call.
 */
@SuppressWarnings("GuardedBy") // The checker cannot tell that the loop has this lock.
final class Waiters {
    private static final int MAX_SPINNING_DRIVERS = 2;
    private static final int POLLS_ALONE = 128;

    /** Drivers and the progress thread enforce a follower's deadline, so it wakes by itself only as a safeguard. */
    private static final long FOLLOWER_SLEEP_NANOS = 10_000_000_000L;

    private final ProgressLoop loop;
    private final EngineLock lock;
    private final Ticker ticker;
    private final Counters counters;

    // The progress thread reads these without the lock. A stale value costs it one tick.
    private int waits;
    private int wakeUps;
    private int drivers;
    private int followers;

    private volatile @Nullable Thread sleeper;

    Waiters(ProgressLoop loop, Counters counters) {
        this.loop = loop;
        this.counters = counters;
        lock = loop.lock;
        ticker = loop.ticker;
    }

    /** Returns a count that changes whenever a caller begins to wait. */
    int waits() {
        return waits;
    }

    /** Returns a count that changes whenever a driver comes back from a sleep. */
    int wakeUps() {
        return wakeUps;
    }

    /** Returns whether there are waiters, and all make progress themselves. */
    boolean allDrive() {
        return drivers > 0 && followers == 0;
    }

    /** Returns whether a caller may poll for a moment and do nothing else. */
    boolean mayPollAlone() {
        return drivers + followers == 0 && loop.backoff().spins(1);
    }

    /** Ends the sleep of the driver that waits for an event of the link, if there is one. Any thread may call this. */
    void wakeSleeper() {
        LockSupport.unpark(sleeper);
    }

    /** Returns once the task is done. An interrupt or an error fails the group, because a call cannot be cancelled. */
    void await(GroupState group, Task task) {
        waits++;
        try {
            if (!task.isDone()) {
                loop.housekeepingIfDue(null);
                group.advance(task);
            }
            if (!task.isDone()) {
                pollAlone(group, task);
            }
            if (!task.isDone()) {
                drive(group, task);
            }
        } catch (Throwable thrown) {
            abort(group, task, thrown);
        }
    }

    /** Most waits end within a microsecond, so at first nothing but the task's own group is polled. */
    private void pollAlone(GroupState group, Task task) {
        if (!mayPollAlone()) {
            return;
        }
        task.isSpunOn = true;
        try {
            for (int poll = 0; poll < POLLS_ALONE && !task.isDone() && !loop.linkNeedsProgress(); poll++) {
                group.advance(task);
            }
        } finally {
            task.isSpunOn = false;
        }
    }

    /** The task must not stay pending, or the next driver would write to buffers that the user has taken back. */
    private void abort(GroupState group, Task task, Throwable cause) {
        if (task.isDone()) {
            ticker.scheduler().report(cause);
            return;
        }
        group.halt(cause);
        long start = ticker.scheduler().nanos();
        while (!task.isDone()) {
            try {
                if (ticker.scheduler().nanos() - start > Timeouts.ABORT_AFTER_ERROR.toNanos()) {
                    group.abandonWork();
                } else {
                    group.abort("failed with " + cause, cause);
                    drive(group, task);
                }
            } catch (Throwable again) {
                sleep(LibraryThreads.PAUSE_AFTER_ERROR_NANOS);
            }
        }
    }

    private void drive(GroupState group, Task task) {
        boolean interrupted = false;
        long idleSince = 0;
        long noProgressSince = 0;
        boolean stalled = false;
        drivers++;
        try {
            for (int idleRounds = 0; ; ) {
                boolean progressed = group.advance(task);

                if (!task.isDone()) {
                    loop.housekeepingIfDue(group);
                }
                if (task.isDone()) {
                    return;
                }
                progressed |= loop.advanceActiveGroups();
                if (progressed) {
                    noProgressSince = 0;
                    stalled = false;
                }
                idleRounds = (loop.pollIfNeeded() && !stalled) || progressed ? 0 : idleRounds + 1;
                Backoff backoff = loop.backoff();
                if (backoff.spins(idleRounds) && !isCrowded(group, task, idleRounds)) {
                    spin();
                    continue;
                }
                long now = ticker.nanos();
                long backoffNow = loop.backoffTime(now);
                idleSince = backoff.justStoppedSpinning(idleRounds) ? backoffNow : idleSince;
                noProgressSince = noProgressSince == 0 ? backoffNow : noProgressSince;
                stalled = backoff.isStalled(backoffNow - noProgressSince);
                if (Thread.interrupted()) {
                    interrupted = true;
                    group.interrupted();
                }
                long sleepNanos = backoff.spins(idleRounds) ? 0 : backoff.sleepNanos(backoffNow - idleSince);
                if (mayFollow(group, task) && (backoff.spins(idleRounds) || isDispensable(sleepNanos))) {
                    follow(group, task);
                    idleRounds = 0;
                } else if ((sleepNanos == 0 && idleRounds % 16 != 0) || !loop.housekeeping(group, now)) {
                    if (sleepNanos < Backoff.WAKE_UP_NANOS || sleeper != null) {
                        pause(sleepNanos);
                    } else {
                        sleepUntilWoken(group, task, sleepNanos);
                    }
                }
                counters.addWait(ticker.nanos() - now);
            }
        } finally {
            drivers--;
            if (idleSince != 0 && loop.hasActiveGroups()) {
                loop.wakeProgressThread(false);
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void spin() {
        if (lock.isWanted()) {
            sleep(0);
        } else {
            Thread.onSpinWait();
        }
    }

    /** Returns whether to stop spinning early. The more threads wait, the less likely this one's turn is next. */
    private boolean isCrowded(GroupState group, Task task, int idleRounds) {
        return (followers > 0 || drivers > MAX_SPINNING_DRIVERS)
                && idleRounds > 0
                && (drivers > MAX_SPINNING_DRIVERS
                        || (Thread.currentThread().isVirtual()
                                && !loop.backoff().spins(idleRounds * (followers + 1L))))
                && mayFollow(group, task);
    }

    /** Returns whether a driver that has stopped spinning can leave the work to others. */
    private boolean isDispensable(long sleepNanos) {
        return Thread.currentThread().isVirtual() || drivers > (sleepNanos > 0 ? 1 : MAX_SPINNING_DRIVERS);
    }

    private boolean mayFollow(GroupState group, Task task) {
        return task.follower == null && loop.hasProgressThread() && group.anyThreadAdvances(task);
    }

    private void follow(GroupState group, Task task) {
        if (task.isDone()) {
            return;
        }
        loop.progressInBackground(group);
        task.follower = Thread.currentThread();
        followers++;
        drivers--;
        lock.unlock();
        try {
            ticker.scheduler().park(FOLLOWER_SLEEP_NANOS);
        } finally {
            lock.lock();
            drivers++;
            followers--;
            task.follower = null;
        }
    }

    /**
     * Sleeps until a peer does something, or the time is up. The progress thread waits for the link's event in this thread's
     * place, because an interrupt would not end that wait. Of several drivers, only one is woken.
     */
    private void sleepUntilWoken(GroupState group, Task task, long nanos) {
        sleeper = Thread.currentThread();
        try {
            loop.setSleeping(group, true);
            // A peer may have acted just before it could see that this rank sleeps.
            boolean progressed = group.advance(task);
            if (!loop.advanceActiveGroups() && !progressed && !task.isDone()) {
                loop.watchLink();
                sleep(nanos);
            }
        } finally {
            sleeper = null;
            loop.setSleeping(group, false);
        }
    }

    /** A virtual thread that yields may not get a carrier again for long, so it must not keep the lock. */
    private void pause(long sleepNanos) {
        if (sleepNanos > 0 || lock.isWanted()) {
            sleep(sleepNanos);
        } else if (Thread.currentThread().isVirtual()) {
            lock.unlock();
            try {
                ticker.scheduler().yieldCore();
            } finally {
                lock.lock();
            }
        } else {
            ticker.scheduler().yieldCore();
        }
    }

    /** Sleeps without the lock. Even with no time to sleep, that lets a thread in which wants the lock. */
    void sleep(long nanos) {
        lock.unlock();
        try {
            ticker.park(nanos);
        } finally {
            lock.lock();
            wakeUps++;
        }
    }
}
