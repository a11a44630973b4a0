package dev.collectives.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.time.Ticker;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes progress when no caller does. While callers are active it stays off the lock, and only asks them to do the
 * housekeeping. When there is no work it sleeps until the link has an event.
 */
final class ProgressThread {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressThread.class);
    private static final long TICK_NANOS = 4_000_000;
    private static final long MAX_SLEEP_NANOS = 100_000_000;

    private final ProgressLoop loop;
    private final ControlLink link;
    private final long maxSleepNanos;
    private final Thread thread =
            Thread.ofPlatform().name("collectives-progress").daemon().unstarted(this::run);
    private final BooleanSupplier prepareToSleep = this::prepareToSleep;
    private volatile boolean asleep;
    private volatile boolean stopping;

    ProgressThread(ProgressLoop loop, ControlLink link, Ticker ticker) {
        this.loop = loop;
        this.link = link;
        maxSleepNanos = Math.min(MAX_SLEEP_NANOS, ticker.maxSleepNanos());
    }

    void start() {
        thread.start();
    }

    /** Ends the thread's sleep on the link, and if {@code urgent} any other pause too. */
    @GuardedBy("loop.lock")
    void wake(boolean urgent) {
        if (asleep) {
            asleep = false;
            link.wake();
        } else if (urgent) {
            LockSupport.unpark(thread);
        }
    }

    /** Returns only once the thread has ended, because the link must not be closed while the thread uses it. */
    void stop() {
        stopping = true;
        loop.enter();
        try {
            wake(true);
        } finally {
            loop.lock.unlock();
        }
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        int seen = loop.waitCount();
        while (!stopping) {
            try {
                boolean callersAreActive = seen != loop.waitCount();
                seen = loop.waitCount();
                if ((!callersAreActive || loop.hasActiveGroups()) && loop.progress(prepareToSleep)) {
                    link.awaitEvent((int) TimeUnit.NANOSECONDS.toMillis(maxSleepNanos));
                    asleep = false;
                } else {
                    loop.requestHousekeeping();
                    LockSupport.parkNanos(
                            !callersAreActive && loop.hasParkedWaiter()
                                    ? Math.min(TICK_NANOS * 12, maxSleepNanos)
                                    : loop.hasActiveGroups() ? TICK_NANOS / 8 : TICK_NANOS);
                }
            } catch (RuntimeException e) {
                LOG.error("The progress thread failed, and goes on", e);
                LockSupport.parkNanos(TICK_NANOS);
            }
        }
    }

    private boolean prepareToSleep() {
        asleep = !stopping && link.arm();
        return asleep;
    }
}
