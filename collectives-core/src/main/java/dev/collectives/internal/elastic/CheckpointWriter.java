package dev.collectives.internal.elastic;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.time.Ticker;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Saves one run's commits on another thread. Only the latest commit waits for its turn, so a slow disk costs the job
 * neither time nor memory. The thread ends whenever none waits.
 */
final class CheckpointWriter {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointWriter.class);

    /** Where commits go. */
    @FunctionalInterface
    interface Store {
        void save(long commit, byte[] state) throws IOException;
    }

    @SuppressWarnings("ArrayRecordComponent") // Commits are compared by identity.
    private record Commit(long number, byte[] state) {}

    private final Store store;
    private final Duration interval;
    private final Ticker ticker;

    /** The latest commit, until it has been saved. */
    @GuardedBy("this")
    private @Nullable Commit unsaved;

    /** Whether a save of that commit has yet to begin. One that has failed is repeated only by a flush. */
    @GuardedBy("this")
    private boolean waiting;

    @GuardedBy("this")
    private Deadline nextSave;

    @GuardedBy("this")
    private boolean flushing;

    @GuardedBy("this")
    private boolean running;

    private volatile @Nullable Throwable lastFailure;

    CheckpointWriter(Store store, Duration interval, Ticker ticker) {
        this.store = store;
        this.interval = interval;
        this.ticker = ticker;
        nextSave = Deadline.after(Duration.ZERO, ticker);
    }

    /** Has a commit saved once the interval has passed, unless a later one replaces it. The array must not change. */
    synchronized void offer(long number, byte[] state) {
        unsaved = new Commit(number, state);
        schedule();
    }

    /**
     * Saves the latest commit now, and returns why that has failed. An interrupt does not end the wait, because a process
     * that is told to stop needs this save most.
     */
    synchronized Optional<String> flush(Duration timeout) {
        Deadline deadline = Deadline.after(timeout, ticker);
        flushing = true;
        // A save that is under way may be of an earlier commit, or may fail for a reason that has since passed.
        if (unsaved != null) {
            schedule();
        }
        boolean interrupted = false;
        while (running && !deadline.hasPassed()) {
            interrupted |= !sleepUntil(deadline);
        }
        flushing = false;
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (unsaved == null) {
            return Optional.empty();
        }
        return Optional.of(
                running
                        ? "it has not ended within " + DurationText.of(timeout.toNanos())
                        : String.valueOf(lastFailure));
    }

    @GuardedBy("this")
    private void schedule() {
        waiting = true;
        if (!running) {
            LibraryThreads.execute(this::run);
            running = true;
        }
        notifyAll();
    }

    private void run() {
        try {
            for (Commit commit = next(); commit != null; commit = next()) {
                try {
                    store.save(commit.number, commit.state);
                    saved(commit);
                } catch (IOException | RuntimeException e) {
                    failed(commit, e);
                }
            }
        } catch (Error e) {
            // After a full heap, the next commit or flush starts another thread.
            lastFailure = e;
            stop();
            throw e;
        }
    }

    private synchronized void stop() {
        running = false;
        notifyAll();
    }

    private synchronized @Nullable Commit next() {
        while (waiting && !flushing && !nextSave.hasPassed()) {
            sleepUntil(nextSave);
        }
        if (!waiting) {
            stop();
            return null;
        }
        waiting = false;
        return unsaved;
    }

    @SuppressWarnings("ReferenceEquality")
    private synchronized void saved(Commit commit) {
        nextSave = Deadline.after(interval, ticker);
        if (commit == unsaved) {
            unsaved = null;
            waiting = false;
        }
    }

    private synchronized void failed(Commit commit, Throwable cause) {
        nextSave = Deadline.after(interval, ticker);
        lastFailure = cause;
        LOG.warn("Commit {} could not be saved, and the earlier checkpoints stay: {}", commit.number, cause.toString());
    }

    /** Waits for a change, or at most until the deadline. Returns false if the thread was interrupted. */
    @GuardedBy("this")
    private boolean sleepUntil(Deadline deadline) {
        try {
            TimeUnit.NANOSECONDS.timedWait(this, Math.min(deadline.remaining().toNanos(), ticker.maxSleepNanos()));
            return true;
        } catch (InterruptedException e) {
            return false;
        }
    }
}
