package dev.collectives.internal.time;

import java.util.concurrent.TimeUnit;

/** Formats a duration for a message, in whole seconds or milliseconds. */
public final class DurationText {
    private DurationText() {}

    public static String of(long nanos) {
        long millis = TimeUnit.NANOSECONDS.toMillis(nanos);
        return millis == 0 || (millis < 10_000 && millis % 1000 != 0) ? millis + " ms" : millis / 1000 + " s";
    }
}
