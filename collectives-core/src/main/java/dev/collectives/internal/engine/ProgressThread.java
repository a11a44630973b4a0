package dev.collectives.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Makes progress when no caller does. While callers show signs of life it stays off the lock, and only asks them to do
 * the housekeeping. A caller that merely waits is not enough, because it may be a virtual thread without a carrier. When
 * there is no work the thread sleeps until the link has an event.
 */
@SuppressWarnings("GuardedBy") // The checker cannot tell that the loop has this lock.
final class ProgressThread {
    private static final long TICK_NANOS = 4_000_000;

    /** It is longer than any sleep of a driver. */
    private static final long STANDBY_NANOS = 64_000_000;

    private static final long MAX_SLEEP_NANOS = 100_000_000;

    /** A sleep on the link is a whole number of milliseconds. */
    private static final long MIN_SLEEP_ON_LINK_NANOS = 1_000_000;

    private final ProgressLoop loop;
    private final EngineLock lock;
    private final Waiters waiters;
    private final Ticker ticker;
    private final ControlLink link;
    private final Thread thread;
    private int seenWaits;
    private int seenWakeUps;
    private volatile boolean asleepOnLink;
    private volatile boolean onStandby;

    /** Whether a driver has armed the link, and sleeps until it has an event. */
    private volatile boolean watchRequested;

    ProgressThread(ProgressLoop loop, ControlLink link) {
        this.loop = loop;
        this.link = link;
        lock = loop.lock;
        waiters = loop.waiters;
        ticker = loop.ticker;
        thread = ticker.scheduler().unstarted("collectives-progress", this::run);
    }

    void start() {
        thread.start();
    }

    /** Ends the thread's long sleeps, and if {@code urgent} a short one too. */
    @GuardedBy("lock")
    void wake(boolean urgent) {
        if (asleepOnLink || watchRequested) {
            asleepOnLink = false;
            watchRequested = false;
            link.wake();
        }
        if (urgent || onStandby) {
            LockSupport.unpark(thread);
        }
    }

    /** Arms the link for a driver that is about to sleep. If that fails, the sleep ends only by its timeout. */
    @GuardedBy("lock")
    void watchLink() {
        if (link.arm()) {
            boolean isWatching = watchRequested || asleepOnLink;
            watchRequested = true;
            if (!isWatching) {
                LockSupport.unpark(thread);
            }
        }
    }

    /** The thread never waits for the lock, so it can end while the caller holds that. */
    @GuardedBy("lock")
    void awaitEnd() {
        wake(true);
        Deadline deadline = Deadline.after(Timeouts.CLOSE_GRACE, ticker.scheduler()::nanos);
        while (thread.isAlive() && !deadline.hasPassed()) {
            ticker.park(100_000);
        }
    }

    private void run() {
        while (!loop.isClosing()) {
            try {
                runOnce();
            } catch (Throwable thrown) {
                ticker.scheduler().report(thrown);
                loop.requestHousekeeping();
                ticker.scheduler().park(LibraryThreads.PAUSE_AFTER_ERROR_NANOS);
            }
            // An operator may have interrupted this thread, which would end every sleep at once.
            Thread.interrupted();
        }
    }

    private void runOnce() {
        boolean newCalls = seenWaits != waiters.waits();
        boolean callersAreAlive = newCalls || seenWakeUps != waiters.wakeUps();
        seenWaits = waiters.waits();
        seenWakeUps = waiters.wakeUps();
        boolean isNeeded = !callersAreAlive || (loop.hasActiveGroups() && !waiters.allDrive());
        if (watchRequested || (isNeeded && progressUntilArmed())) {
            awaitEvent(MAX_SLEEP_NANOS);
            return;
        }
        loop.requestHousekeeping();
        onStandby = !newCalls && waiters.allDrive();
        ticker.park(onStandby ? STANDBY_NANOS : loop.hasActiveGroups() ? TICK_NANOS / 8 : TICK_NANOS);
        onStandby = false;
    }

    private void awaitEvent(long nanos) {
        if (!loop.isClosing()) {
            link.awaitEvent((int) TimeUnit.NANOSECONDS.toMillis(Math.min(nanos, ticker.maxSleepNanos())));
        }
        asleepOnLink = false;
        watchRequested = false;
        waiters.wakeSleeper();
    }

    /** Returns true once no work is left and the link is armed, or false as soon as a caller takes over. */
    private boolean progressUntilArmed() {
        long noProgressSince = ticker.scheduler().nanos();
        long idleSince = 0;
        for (int idleRounds = 0; lock.tryLock(); ) {
            long sleepNanos;
            boolean armed = false;
            try {
                if (loop.isClosing()) {
                    return false;
                }
                long now = ticker.nanos();
                boolean progressed;
                boolean hadEvents;
                try {
                    progressed = loop.advanceActiveGroups();
                } finally {
                    hadEvents = loop.housekeeping(null, now);
                }
                if (!progressed && !hadEvents && !loop.hasActiveGroups() && link.arm()) {
                    asleepOnLink = true;
                    return true;
                }
                long backoffNow = loop.backoffTime(now);
                noProgressSince = progressed ? backoffNow : noProgressSince;
                boolean eventsCount =
                        !loop.hasActiveGroups() || !loop.backoff().isStalled(backoffNow - noProgressSince);
                idleRounds = progressed || (hadEvents && eventsCount) ? 0 : idleRounds + 1;
                idleSince = idleRounds <= 1 ? backoffNow : idleSince;
                sleepNanos = idleRounds == 0 ? 0 : loop.backoff().backgroundSleepNanos(backoffNow - idleSince);
                if (sleepNanos >= MIN_SLEEP_ON_LINK_NANOS) {
                    // The peers are not told when the sleep has ended, so each may send one wake-up too many.
                    loop.setSleeping(null, true);
                    if (loop.advanceActiveGroups()) {
                        idleRounds = 0;
                        sleepNanos = 0;
                    } else if (link.arm()) {
                        armed = true;
                        asleepOnLink = true;
                    }
                }
            } finally {
                lock.unlock();
            }
            if (armed) {
                awaitEvent(sleepNanos);
            } else if (sleepNanos > 0) {
                ticker.park(sleepNanos);
            } else if (idleRounds > 0) {
                ticker.scheduler().yieldCore();
            }
            if (lock.isWanted() || seenWaits != waiters.waits()) {
                return false;
            }
        }
        return false;
    }
}
