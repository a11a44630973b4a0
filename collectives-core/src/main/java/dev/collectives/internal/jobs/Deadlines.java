package dev.collectives.internal.jobs;

import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Times out a wait in the background. It polls, because a {@link Ticker} cannot wake a thread. */
final class Deadlines {
    private Deadlines() {}

    /** Runs the action after the timeout, unless the wait has ended by then. */
    static void watch(Ticker ticker, long timeoutNanos, BooleanSupplier stillWaiting, Runnable action) {
        check(ticker, ticker.nanos(), timeoutNanos, stillWaiting, action);
    }

    private static void check(
            Ticker ticker, long start, long timeoutNanos, BooleanSupplier stillWaiting, Runnable action) {
        if (!stillWaiting.getAsBoolean()) {
            return;
        }
        long left = timeoutNanos - (ticker.nanos() - start);
        if (left <= 0) {
            action.run();
        } else {
            CompletableFuture.delayedExecutor(
                            Math.min(left, Timeouts.JOB_DEADLINE_POLL.toNanos()), TimeUnit.NANOSECONDS)
                    .execute(() -> check(ticker, start, timeoutNanos, stillWaiting, action));
        }
    }
}
