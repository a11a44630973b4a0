package dev.collectives.internal.engine;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a thread waits: it spins, then yields, then sleeps for a share of the time that it has already waited.
 */
final class Backoff {
    /** About what it takes to wake a rank, so a shorter sleep does without. */
    static final long WAKE_UP_NANOS = 200_000;

    private static final int SPINS = 2000;

    /** It is a hundred wake-ups, so that sleeping adds at most a hundredth to a wait. */
    private static final long LONG_BUSY_NANOS = 100 * WAKE_UP_NANOS;

    private static final long SHORT_BUSY_NANOS = 2_000_000;
    private static final long INITIAL_MAX_SLEEP_NANOS = 20_000_000;
    private static final long MAX_SLEEP_NANOS = 50_000_000;

    private static final long STALL_NANOS = 250_000_000;

    private final int spins;
    private final long busyNanos;

    /**
     * Where ranks outnumber cores there is no spinning, because it would keep the awaited rank from running.
     *
     * @param spin how long the user wants a caller to keep its core, if that is set
     */
    Backoff(boolean oversubscribed, boolean underQuota, @Nullable Duration spin) {
        busyNanos = spin != null ? spin.toNanos() : oversubscribed || underQuota ? SHORT_BUSY_NANOS : LONG_BUSY_NANOS;
        spins = oversubscribed || busyNanos == 0 ? 0 : SPINS;
    }

    /** Returns whether to spin after this many rounds without progress. */
    boolean spins(long idleRounds) {
        return idleRounds <= spins;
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

    /** Returns how long a caller should sleep, or 0 to yield. */
    long sleepNanos(long idleNanos) {
        return idleNanos < busyNanos ? 0 : shareOf(idleNanos);
    }

    /** The progress thread gives its core back sooner, because the application has work for it. */
    long backgroundSleepNanos(long idleNanos) {
        return idleNanos < Math.min(busyNanos, SHORT_BUSY_NANOS) ? 0 : shareOf(idleNanos);
    }

    private static long shareOf(long idleNanos) {
        // The cap grows after some seconds, because the wake-ups would otherwise be most of what a waiting rank costs.
        return Math.clamp(idleNanos / 32, 1, Math.clamp(idleNanos / 256, INITIAL_MAX_SLEEP_NANOS, MAX_SLEEP_NANOS));
    }
}
