package dev.collectives.internal.transport;

/** Times as messages give them. */
public final class DurationText {
    private DurationText() {}

    public static String of(long nanos) {
        return nanos < 10_000_000_000L ? nanos / 1_000_000 + " ms" : nanos / 1_000_000_000 + " s";
    }
}
