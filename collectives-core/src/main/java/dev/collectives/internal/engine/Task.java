package dev.collectives.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Something that a caller can wait for. */
public abstract class Task {
    private static final VarHandle PENDING;

    static {
        try {
            PENDING = MethodHandles.lookup().findVarHandle(Task.class, "pending", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    /** The clock as a spinning wait read it just before this step; else 0. */
    long spunAt;

    private boolean pending;
    private @Nullable Verdict failure;
    private @Nullable CompletableFuture<Void> future;
    private long timeoutNanos;
    private boolean timed;
    private long startedAt;
    private long probedAfter;

    Task() {}

    /** The bytes that it moves, roughly. */
    abstract long bytes();

    /** Whether its buffers are still open. */
    public abstract boolean isReachable();

    /** It needs no lock. */
    public final boolean isDone() {
        return !(boolean) PENDING.getAcquire(this);
    }

    /** Throws if it is done and has failed. */
    public final void requireSuccess() {
        if (failure != null) {
            throw failure.toException();
        }
    }

    /** A future of the present run. Dependent actions are the user's code, so they get a thread of their own. */
    public final CompletableFuture<Void> future() {
        if (!pending) {
            return failure == null
                    ? CompletableFuture.completedFuture(null)
                    : CompletableFuture.failedFuture(failure.toException());
        }
        if (future == null) {
            future = new CompletableFuture<>();
        }
        return future.copy();
    }

    final void submitted(long timeoutNanos) {
        this.timeoutNanos = timeoutNanos;
        failure = null;
        timed = false;
        pending = true;
    }

    final void complete(@Nullable Verdict failure) {
        this.failure = failure;
        PENDING.setRelease(this, false);
        CompletableFuture<Void> promised = future;
        if (promised != null) {
            future = null;
            Thread.startVirtualThread(() -> {
                if (failure == null) {
                    promised.complete(null);
                } else {
                    promised.completeExceptionally(failure.toException());
                }
            });
        }
    }

    /** The clock starts when it is first asked, which is as soon as the task has to wait. A quick call never reads it. */
    final long waited(long now) {
        if (!timed) {
            timed = true;
            probedAfter = 0;
            startedAt = now;
        }
        return now - startedAt;
    }

    /** True once in each period of waiting. */
    final boolean isDueForProbe(long waited, long period) {
        boolean due = waited - probedAfter >= period;
        probedAfter = due ? waited : probedAfter;
        return due;
    }

    final long timeoutNanos() {
        return timeoutNanos;
    }
}
