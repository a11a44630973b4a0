package dev.collectives.internal.time;

import dev.collectives.internal.concurrent.Scheduler;

/** The clock by which a world measures its timeouts. A test supplies one that it can advance, and so need not wait. */
@FunctionalInterface
public interface Ticker {
    Ticker SYSTEM = System::nanoTime;

    /** Returns nanoseconds since an arbitrary origin, so only differences between readings have a meaning. */
    long nanos();

    /**
     * Returns how long a thread may really sleep before it reads this clock again. Any clock but the system's may jump
     * ahead, and a sleeping thread must notice that soon.
     */
    default long maxSleepNanos() {
        return equals(SYSTEM) ? Long.MAX_VALUE : 5_000_000;
    }

    default Scheduler scheduler() {
        return Scheduler.SYSTEM;
    }

    /** Sleeps for at most this long, and not so long that this clock could jump unnoticed. */
    default void park(long nanos) {
        scheduler().park(Math.min(nanos, maxSleepNanos()));
    }
}
