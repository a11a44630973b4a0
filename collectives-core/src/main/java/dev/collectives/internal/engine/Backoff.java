package dev.collectives.internal.engine;

/** How a thread waits: it spins, then yields, then sleeps for a share of the time that it has waited. */
final class Backoff {
    private static final int SPINS = 2000;
    private static final int TIMED_SPINS = 100;
    private static final long YIELD_NANOS = 2_000_000;
    private static final long LONG_SLEEP_NANOS = 20_000_000;
    private static final long LONGEST_SLEEP_NANOS = 50_000_000;

    private static final long STALL_NANOS = 250_000_000;

    private final int spins;

    /** A rank that spins where ranks outnumber cores keeps the one that it waits for from running. */
    Backoff(boolean crowded) {
        spins = crowded ? 0 : SPINS;
    }

    /** Whether to spin, after so many rounds in which nothing happened. */
    boolean spins(int idleRounds) {
        return idleRounds <= spins;
    }

    /** Whether a spinning thread passes the time by reading the clock, which a short call would else do at its end. */
    boolean readsClock(int idleRounds) {
        return idleRounds <= TIMED_SPINS;
    }

    /** Whether this is the first round after the spinning. */
    boolean justStoppedSpinning(int idleRounds) {
        return idleRounds == spins + 1;
    }

    /** Whether work has stood still for so long that what UCX reports is most likely heartbeats, which are no reason to spin. */
    boolean isStalled(long sinceWorkNanos) {
        return sinceWorkNanos > STALL_NANOS;
    }

    /** How long to sleep, or 0 to yield. */
    long sleepNanos(long idleNanos) {
        // After some seconds, waking so often would be most of what a waiting rank costs.
        long longest = Math.clamp(idleNanos / 256, LONG_SLEEP_NANOS, LONGEST_SLEEP_NANOS);
        return idleNanos < YIELD_NANOS ? 0 : Math.min(longest, idleNanos / 32);
    }
}
