package dev.collectives.internal.testing;

import dev.collectives.internal.time.Ticker;
import java.time.Duration;

/**
 * A clock that a test controls, so that it need not wait for a timeout. It stands still at first. Any thread may use it.
 *
 * <p>Heartbeats follow it too. A test that makes it run fast needs a long failure timeout, or a rank that the operating
 * system delays counts as lost.
 */
public final class FakeTicker implements Ticker {
    private long nanos;
    private long systemNanos = System.nanoTime();
    private int speed;

    /** Returns a clock that runs {@code speed} times as fast as the real one. */
    public static FakeTicker running(int speed) {
        FakeTicker ticker = new FakeTicker();
        ticker.setSpeed(speed);
        return ticker;
    }

    @Override
    public synchronized long nanos() {
        long now = System.nanoTime();
        nanos += (now - systemNanos) * speed;
        systemNanos = now;
        return nanos;
    }

    public synchronized void advance(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("A clock cannot go back, but the time is " + time);
        }
        nanos += time.toNanos();
    }

    /** Makes the clock run {@code speed} times as fast as the real one from now on. Zero stops it. */
    public synchronized void setSpeed(int speed) {
        if (speed < 0) {
            throw new IllegalArgumentException("A clock cannot go back, but the speed is " + speed);
        }
        nanos = nanos();
        this.speed = speed;
    }
}
