package dev.collectives.internal.engine;

import dev.collectives.internal.link.ControlLink;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes progress when no caller does. While callers are active it stays off the lock, and only asks them to do the
 * housekeeping. When there is no work it sleeps on UCX's event descriptor.
 */
final class ProgressThread {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressThread.class);
    private static final long TICK_NANOS = 4_000_000;
    private static final long MAX_SLEEP_NANOS = 100_000_000;

    private final Engine engine;
    private final ControlLink link;
    private final Thread thread =
            Thread.ofPlatform().name("collectives-progress").daemon().unstarted(this::run);
    private final BooleanSupplier prepareToSleep = this::prepareToSleep;
    private volatile boolean asleep;
    private volatile boolean stopping;

    ProgressThread(Engine engine, ControlLink link) {
        this.engine = engine;
        this.link = link;
    }

    void start() {
        thread.start();
    }

    /** Ends the thread's sleep on UCX, and if {@code urgent} any other pause too. The caller holds the lock. */
    void wake(boolean urgent) {
        if (asleep) {
            asleep = false;
            link.wake();
        } else if (urgent) {
            LockSupport.unpark(thread);
        }
    }

    /** Returns only once the thread has ended, because UCX must not be closed while the thread uses it. */
    void stop() {
        stopping = true;
        engine.runLocked(() -> wake(true));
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
        long maxSleep = Math.min(MAX_SLEEP_NANOS, engine.ticker().maxSleepNanos());
        int seen = engine.waitCount();
        while (!stopping) {
            try {
                boolean callersAreActive = seen != engine.waitCount();
                seen = engine.waitCount();
                if ((!callersAreActive || engine.hasActiveGroups()) && engine.progress(prepareToSleep)) {
                    link.awaitEvent((int) TimeUnit.NANOSECONDS.toMillis(maxSleep));
                    asleep = false;
                } else {
                    engine.requestHousekeeping();
                    LockSupport.parkNanos(
                            !callersAreActive && engine.hasParkedWaiter()
                                    ? Math.min(TICK_NANOS * 12, maxSleep)
                                    : engine.hasActiveGroups() ? TICK_NANOS / 8 : TICK_NANOS);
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
