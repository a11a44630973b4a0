package dev.collectives.simulation;

import dev.collectives.internal.concurrent.Scheduler;
import dev.collectives.internal.time.Ticker;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/**
 * The clock and the threads of one process. They are virtual threads whose only carrier is the {@link EventLoop}, so the
 * engine blocks as it always does, and yet one thread runs it all.
 */
final class SimulatedProcess implements Ticker, Scheduler {
    /** A sleep lasts this long unless something arrives. Polling more often would only make the schedule slow. */
    private static final long MIN_SLEEP_NANOS = 10_000_000;

    enum State {
        RUNNING,
        PAUSED,
        DEAD
    }

    final int pid;
    private final EventLoop loop;
    private final Trace trace;
    private final long clockOrigin;
    private final Thread.Builder threads = virtualThreadsOn(this::schedule);
    private final List<Runnable> heldSlices = new ArrayList<>();
    private final List<Thread> polling = new ArrayList<>();
    private State state = State.RUNNING;
    private int liveThreads;
    private long stateSince;
    private long stoppedNanos;

    SimulatedProcess(int pid, EventLoop loop, Trace trace) {
        this.pid = pid;
        this.loop = loop;
        this.trace = trace;
        clockOrigin = loop.random.nextLong();
    }

    /** The JDK has no public way to give virtual threads a scheduler. */
    private static Thread.Builder virtualThreadsOn(Executor carrier) {
        try {
            Constructor<?> constructor = Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
                    .getDeclaredConstructor(Executor.class);
            constructor.setAccessible(true);
            return (Thread.Builder) constructor.newInstance(carrier);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This JDK creates its virtual threads in another way", e);
        }
    }

    private void schedule(Runnable slice) {
        loop.ready(() -> {
            if (state == State.RUNNING) {
                slice.run();
            } else {
                heldSlices.add(slice);
            }
        });
    }

    State state() {
        return state;
    }

    void setState(State next) {
        stoppedNanos += state == State.RUNNING ? 0 : loop.now() - stateSince;
        stateSince = loop.now();
        state = next;
        heldSlices.forEach(this::schedule);
        heldSlices.clear();
    }

    /** Returns the time without the pauses. Only a thread of this process may call it. */
    long runningNanos() {
        return loop.now() - stoppedNanos;
    }

    boolean hasThreads() {
        return liveThreads > 0;
    }

    /** Wakes the threads that would have looked again by now. */
    void onArrival() {
        polling.forEach(LockSupport::unpark);
    }

    /** Sometimes ends the running thread's slice, so that others, and faults, get in between two of its steps. */
    void mayPreempt() {
        if (loop.oneIn(8)) {
            endSlice();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // A virtual thread that yields goes back to the event loop.
    private static void endSlice() {
        Thread.yield();
    }

    /** Sleeps for the whole time, whatever wakes the thread. */
    void sleep(long nanos) {
        long end = loop.now() + nanos;
        while (loop.now() < end) {
            parkFor(end - loop.now());
        }
    }

    @Override
    public void park(long nanos) {
        if (nanos <= 0) {
            endSlice();
        } else if (nanos >= MIN_SLEEP_NANOS) {
            parkFor(nanos);
        } else {
            polling.add(Thread.currentThread());
            parkFor(MIN_SLEEP_NANOS);
            polling.remove(Thread.currentThread());
        }
    }

    private void parkFor(long nanos) {
        AtomicReference<Thread> sleeper = new AtomicReference<>(Thread.currentThread());
        loop.after(nanos, () -> LockSupport.unpark(sleeper.get()));
        LockSupport.park();
        sleeper.set(null);
    }

    @Override
    public void yieldCore() {
        park(1);
    }

    @Override
    public long nanos() {
        return clockOrigin + loop.now();
    }

    @Override
    public long maxSleepNanos() {
        return Long.MAX_VALUE;
    }

    @Override
    public Scheduler scheduler() {
        return this;
    }

    @Override
    public Thread unstarted(String name, Runnable body) {
        liveThreads++;
        return threads.name(name).unstarted(() -> {
            try {
                body.run();
            } catch (Throwable thrown) {
                report(thrown);
            } finally {
                liveThreads--;
            }
        });
    }

    @Override
    public void execute(Runnable task) {
        unstarted("worker", task).start();
    }

    @Override
    public void report(Throwable thrown) {
        trace.fail(new AssertionError("A thread of " + this + " has met an error", thrown));
    }

    @Override
    public String toString() {
        return "pid " + pid;
    }
}
