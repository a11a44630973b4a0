package dev.collectives.internal.time;

/** The clock by which a world measures its timeouts. A test supplies one that it can advance, and so need not wait. */
@FunctionalInterface
public interface Ticker {
    Ticker SYSTEM = System::nanoTime;

    /** Returns nanoseconds since an arbitrary origin, so only differences between readings have a meaning. */
    long nanos();
}
