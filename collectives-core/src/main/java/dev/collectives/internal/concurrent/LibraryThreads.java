package dev.collectives.internal.concurrent;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates every thread of the library. They are platform threads, because the application can keep all carriers of
 * virtual threads busy, and the common pool too.
 */
public final class LibraryThreads {
    private static final Logger LOG = LoggerFactory.getLogger(LibraryThreads.class);

    /** An allocation in a full heap costs a full collection, so what has failed is not repeated at once. */
    public static final long PAUSE_AFTER_ERROR_NANOS = 50_000_000;

    private static final Executor POOL = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            1,
            TimeUnit.SECONDS,
            linkedHandOff(),
            worker -> unstarted("collectives-worker", worker));

    private static final ScheduledThreadPoolExecutor TIMER =
            new ScheduledThreadPoolExecutor(0, worker -> unstarted("collectives-timer", worker));

    static {
        TIMER.setKeepAliveTime(1, TimeUnit.SECONDS);
    }

    private LibraryThreads() {}

    /**
     * Returns a queue on which one wait has timed out. The first timeout allocates, to link the code that withdraws the
     * waiter. A worker that met it in a full heap would die and stay in the queue, and the next task would be lost.
     */
    private static SynchronousQueue<Runnable> linkedHandOff() {
        SynchronousQueue<Runnable> queue = new SynchronousQueue<>();
        try {
            var _ = queue.poll(1, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            // An interrupt withdraws the waiter in the same way.
            Thread.currentThread().interrupt();
        }
        return queue;
    }

    /** Returns a daemon thread that logs whatever its body throws. A thread that must go on uses {@link #repeat}. */
    public static Thread unstarted(String name, Runnable body) {
        return unstarted(Thread.ofPlatform(), name, body);
    }

    /** Does the same in a group, which the threads that it starts inherit. */
    public static Thread unstarted(ThreadGroup group, String name, Runnable body) {
        return unstarted(Thread.ofPlatform().group(group), name, body);
    }

    private static Thread unstarted(Thread.Builder.OfPlatform builder, String name, Runnable body) {
        return builder.name(name).daemon().inheritInheritableThreadLocals(false).unstarted(() -> attempt(body));
    }

    public static Thread start(String name, Runnable body) {
        Thread thread = unstarted(name, body);
        thread.start();
        return thread;
    }

    /** Runs a task on a pooled thread. It never waits behind another, so a task may block. */
    public static void execute(Runnable task) {
        POOL.execute(() -> attempt(task));
    }

    /** Runs a check after each period until it returns true, whatever it throws. All checks share a thread, so none may block. */
    public static void poll(long periodNanos, BooleanSupplier isDone) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        Runnable check = () -> {
            if (!done.isDone() && isDone.getAsBoolean()) {
                done.complete(null);
            }
        };
        Future<?> polling =
                TIMER.scheduleWithFixedDelay(() -> attempt(check), periodNanos, periodNanos, TimeUnit.NANOSECONDS);
        var _ = done.thenRun(() -> polling.cancel(false));
    }

    /** Runs round after round on this thread while the condition holds, whatever a round throws. */
    public static void repeat(BooleanSupplier condition, Runnable round) {
        while (condition.getAsBoolean()) {
            if (!attempt(round)) {
                LockSupport.parkNanos(PAUSE_AFTER_ERROR_NANOS);
            }
        }
    }

    /** Runs an action, and logs whatever it throws. Returns whether it ended normally. */
    public static boolean attempt(Runnable action) {
        try {
            action.run();
            return true;
        } catch (Throwable thrown) {
            report(thrown);
            return false;
        }
    }

    /** Logs an error that nobody else can take. It never throws. */
    public static void report(Throwable thrown) {
        // A full heap is the application's to report, and a log line would need more of it.
        if (thrown instanceof OutOfMemoryError) {
            return;
        }
        try {
            LOG.error("A thread of the library has met an error", thrown);
        } catch (Throwable fromTheLog) {
            // There is nowhere left to report it.
        }
    }
}
