package dev.collectives.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.concurrent.Scheduler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Completes the futures of tasks on other threads, because their dependent actions are the user's code. A thread that
 * takes a future first starts a thread for those behind it, so an action that blocks delays no other.
 */
public final class Completions {
    private final Scheduler scheduler;
    private final Runnable drain = this::drain;

    /** It is written under this object's lock. */
    private volatile @Nullable Completion head;

    @GuardedBy("this")
    private @Nullable Completion tail;

    @GuardedBy("this")
    private boolean threadIsStarting;

    /** A future with the link that queues it, so that ending a task allocates nothing. */
    final class Completion {
        final CompletableFuture<Void> future = new CompletableFuture<>();
        private @Nullable Completion next;
        private @Nullable GroupFailure failure;

        /** Creates a completion that is queued together with an earlier one of the same task. */
        Completion(@Nullable Completion sibling) {
            next = sibling;
        }

        void queue(@Nullable GroupFailure outcome) {
            add(this, outcome);
            dispatch();
        }
    }

    Completions(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Starts a thread if futures are queued. If none can start now, a later call tries again. */
    void dispatch() {
        if (head != null && claimStart()) {
            try {
                scheduler.execute(drain);
            } catch (OutOfMemoryError e) {
                releaseStart();
            }
        }
    }

    private void drain() {
        releaseStart();
        for (Completion completion = poll(); completion != null; completion = poll()) {
            dispatch();
            complete(completion.future, completion.failure);
        }
    }

    private void complete(CompletableFuture<Void> future, @Nullable GroupFailure failure) {
        while (!future.isDone()) {
            try {
                if (failure == null) {
                    future.complete(null);
                } else {
                    future.completeExceptionally(new CompletionException(failure.toException()));
                }
            } catch (OutOfMemoryError e) {
                scheduler.park(LibraryThreads.PAUSE_AFTER_ERROR_NANOS);
            }
        }
    }

    private synchronized void add(Completion first, @Nullable GroupFailure failure) {
        if (tail == null) {
            head = first;
        } else {
            tail.next = first;
        }
        for (Completion each = first; each != null; each = each.next) {
            each.failure = failure;
            tail = each;
        }
    }

    private synchronized @Nullable Completion poll() {
        Completion first = head;
        head = first == null ? null : first.next;
        tail = head == null ? null : tail;
        return first;
    }

    private synchronized boolean claimStart() {
        boolean claimed = !threadIsStarting;
        threadIsStarting = true;
        return claimed;
    }

    private synchronized void releaseStart() {
        threadIsStarting = false;
    }
}
