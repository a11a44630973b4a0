package dev.collectives.app.cli;

import java.time.Duration;
import java.util.function.LongSupplier;

/** The end of a wait. The clock is {@link System#nanoTime}, except in tests. */
public record Deadline(LongSupplier clock, long start, Duration limit) {
    /** How long a thread may sleep before it asks again. */
    public static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    public static Deadline after(Duration limit, LongSupplier clock) {
        return new Deadline(clock, clock.getAsLong(), limit);
    }

    public boolean hasPassed() {
        return Duration.ofNanos(clock.getAsLong() - start).compareTo(limit) >= 0;
    }
}
