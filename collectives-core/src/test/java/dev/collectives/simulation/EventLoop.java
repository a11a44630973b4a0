package dev.collectives.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/**
 * Runs a whole schedule on the calling thread. It owns the clock and the only source of randomness, so the seed decides
 * the order of everything.
 */
final class EventLoop {
    /** Running a thread takes time, so that a thread that spins cannot stop the clock. */
    private static final long SLICE_NANOS = 1_000;

    final SplittableRandom random;
    private final Queue<Timer> timers = new PriorityQueue<>();
    private final List<Runnable> ready = new ArrayList<>();
    private final Thread carrier = Thread.currentThread();
    private volatile Throwable outsideEvent;
    private long now;
    private long timersMade;

    private record Timer(long due, long order, Runnable action) implements Comparable<Timer> {
        @Override
        public int compareTo(Timer other) {
            return due != other.due ? Long.compare(due, other.due) : Long.compare(order, other.order);
        }
    }

    EventLoop(long seed) {
        random = new SplittableRandom(seed);
    }

    long now() {
        return now;
    }

    void after(long nanos, Runnable action) {
        timers.add(new Timer(now + nanos, timersMade++, action));
    }

    /** Queues a thread's next slice. The ready slices run in random order. */
    void ready(Runnable slice) {
        if (Thread.currentThread().isVirtual() || Thread.currentThread().equals(carrier)) {
            ready.add(slice);
        } else {
            outsideEvent = new Throwable(Thread.currentThread().getName());
        }
    }

    /** Returns false if the time is up before the condition holds. */
    boolean runUntil(BooleanSupplier condition, Duration limit) {
        long end = now + limit.toNanos();
        while (!condition.getAsBoolean()) {
            if (outsideEvent != null) {
                throw new AssertionError(
                        "A thread has waited for real time or on a monitor, which no seed can replay", outsideEvent);
            }
            if (now > end || (ready.isEmpty() && timers.isEmpty())) {
                return false;
            }
            if (ready.isEmpty() || (!timers.isEmpty() && timers.element().due <= now)) {
                Timer timer = timers.remove();
                now = Math.max(now, timer.due);
                timer.action.run();
            } else {
                Collections.swap(ready, random.nextInt(ready.size()), ready.size() - 1);
                now += SLICE_NANOS;
                ready.removeLast().run();
            }
        }
        return true;
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Returns a time for which each order of magnitude is equally likely. */
    long nanosBetween(long least, long most) {
        return (long) (least * StrictMath.pow((double) most / least, random.nextDouble()));
    }
}
