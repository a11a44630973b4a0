package dev.collectives.internal.jobs;

import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import java.util.function.BooleanSupplier;

/** Times out a wait in the background. It polls, because a {@link Ticker} cannot wake a thread. */
final class Deadlines {
    private static final long MIN_POLL_NANOS = 1_000_000;

    private Deadlines() {}

    /** Runs the action after the timeout, unless the wait has ended by then. */
    static void watch(Ticker ticker, long timeoutNanos, BooleanSupplier stillWaiting, Runnable action) {
        if (!stillWaiting.getAsBoolean()) {
            return;
        }
        long start = ticker.nanos();
        long period = Math.clamp(timeoutNanos / 8, MIN_POLL_NANOS, Timeouts.JOB_DEADLINE_POLL.toNanos());
        LibraryThreads.poll(Math.min(period, ticker.maxSleepNanos()), () -> {
            if (!stillWaiting.getAsBoolean()) {
                return true;
            }
            boolean expired = ticker.nanos() - start >= timeoutNanos;
            if (expired) {
                action.run();
            }
            return expired;
        });
    }
}
