package dev.collectives.internal.time;

import java.time.Duration;

/** A moment by a ticker's time. */
public record Deadline(Ticker ticker, long nanos) {
    public static Deadline after(Duration timeout, Ticker ticker) {
        return new Deadline(ticker, ticker.nanos() + timeout.toNanos());
    }

    /** Returns a deadline that also passes while the ticker stands still, so that closing a world always ends. */
    public static Deadline forClosing(Duration timeout, Ticker ticker) {
        return after(
                timeout, new Elapsed(ticker, ticker.nanos(), ticker.scheduler().nanos()));
    }

    public boolean hasPassed() {
        return ticker.nanos() - nanos >= 0;
    }

    /** Returns the time that is left, which is negative once the deadline has passed. */
    public Duration remaining() {
        return Duration.ofNanos(nanos - ticker.nanos());
    }

    /** Returns this deadline, or the end of the timeout from now if that is earlier. */
    public Deadline atMost(Duration timeout) {
        Deadline other = after(timeout, ticker);
        return other.nanos - nanos < 0 ? other : this;
    }

    /** It is no lambda, because one that fails to link in a full heap can stay broken for good. */
    private record Elapsed(Ticker ticker, long start, long schedulerStart) implements Ticker {
        @Override
        public long nanos() {
            return Math.max(ticker.nanos() - start, ticker.scheduler().nanos() - schedulerStart);
        }
    }
}
