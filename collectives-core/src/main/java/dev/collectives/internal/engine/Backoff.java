package dev.collectives.internal.engine;

/**
 * Decides how a thread waits: it spins, then yields, then sleeps for a share of the time that it has already waited.
 */
final class Backoff {
    private static final int SPINS = 2000;
    private static final int TIMED_SPINS = 100;
    private static final long YIELD_NANOS = 2_000_000;
    private static final long INITIAL_MAX_SLEEP_NANOS = 20_000_000;
    private static final long MAX_SLEEP_NANOS = 50_000_000;

    private static final long STALL_NANOS = 250_000_000;

    private final int spins;

    /** Where ranks outnumber cores there is no spinning, because it would keep the awaited rank from running. */
    Backoff(boolean oversubscribed) {
        spins = oversubscribed ? 0 : SPINS;
    }

    /** Returns whether to spin after this many rounds without progress. */
    boolean spins(long idleRounds) {
        return idleRounds <= spins;
    }

    /** Returns whether a spinning thread should read the clock. A short call uses that reading as its end time. */
    boolean readsClock(int idleRounds) {
        return idleRounds <= TIMED_SPINS;
    }

    /** Returns whether this is the first round after the spinning. */
    boolean justStoppedSpinning(int idleRounds) {
        return idleRounds == spins + 1;
    }

    /**
     * Returns whether work has stood still for so long that the link's events are most likely heartbeats, which are no
     * reason to spin.
     */
    boolean isStalled(long sinceWorkNanos) {
        return sinceWorkNanos > STALL_NANOS;
    }

    /** Returns how long to sleep, or 0 to yield. */
    long sleepNanos(long idleNanos) {
        // The cap grows after some seconds, because the wake-ups would otherwise be most of what a waiting rank costs.
        long maxSleep = Math.clamp(idleNanos / 256, INITIAL_MAX_SLEEP_NANOS, MAX_SLEEP_NANOS);
        return idleNanos < YIELD_NANOS ? 0 : Math.min(maxSleep, idleNanos / 32);
    }
}
