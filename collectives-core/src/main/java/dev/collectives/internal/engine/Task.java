package dev.collectives.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** An operation that a caller can wait for: a collective call, a message or an agreement. */
public abstract class Task {
    private static final VarHandle PENDING;

    static {
        try {
            PENDING = MethodHandles.lookup().findVarHandle(Task.class, "pending", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    /** Whether a thread is polling this task without any pause. */
    public boolean isSpunOn;

    private boolean pending;
    private @Nullable GroupFailure failure;
    private Completions.@Nullable Completion completion;

    /** The thread that sleeps until this task is done. */
    @Nullable
    Thread follower;

    private long timeoutNanos;
    private boolean clockStarted;
    private long startedAt;
    private long waitedAtLastProbe;

    protected Task() {}

    /** Returns roughly how many bytes the task moves. */
    public abstract long bytes();

    public abstract boolean buffersAreOpen();

    /** Returns whether the task uses device memory, and so may have to wait even in a world of one. */
    public boolean isOnDevice() {
        return false;
    }

    /** Returns whether the task has succeeded or failed. It needs no lock. */
    public final boolean isDone() {
        return !(boolean) PENDING.getAcquire(this);
    }

    /** Returns whether a task that is done has failed. Without the lock, no later read passes this one. */
    public final boolean hasFailed() {
        boolean failed = failure != null;
        VarHandle.acquireFence();
        return failed;
    }

    /** Throws if the task has failed. */
    public final void requireSuccess() {
        if (failure != null) {
            throw failure.toException();
        }
    }

    /** Returns a new future of the current run. */
    public final CompletableFuture<Void> future(Completions completions) {
        if (!pending) {
            return failure == null
                    ? CompletableFuture.completedFuture(null)
                    : CompletableFuture.failedFuture(failure.toException());
        }
        completion = completions.new Completion(completion);
        return completion.future;
    }

    public final void markPending(long timeoutNanos) {
        this.timeoutNanos = timeoutNanos;
        failure = null;
        clockStarted = false;
        pending = true;
    }

    protected final void complete(@Nullable GroupFailure failure) {
        this.failure = failure;
        PENDING.setRelease(this, false);
        Completions.Completion waiting = completion;
        if (waiting != null) {
            completion = null;
            waiting.queue(failure);
        }
        if (follower != null) {
            LockSupport.unpark(follower);
        }
    }

    /**
     * Returns how long the task has waited. The first call starts the clock, so a task that never waits never reads it.
     */
    public final long waited(long now) {
        if (!clockStarted) {
            clockStarted = true;
            waitedAtLastProbe = 0;
            startedAt = now;
        }
        return now - startedAt;
    }

    /** Returns true once in each {@code period} of waiting. */
    public final boolean isDueForProbe(long waited, long period) {
        boolean due = waited - waitedAtLastProbe >= period;
        waitedAtLastProbe = due ? waited : waitedAtLastProbe;
        return due;
    }

    public final long timeoutNanos() {
        return timeoutNanos;
    }
}
