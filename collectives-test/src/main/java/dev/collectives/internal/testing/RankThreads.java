package dev.collectives.internal.testing;

import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.time.DurationText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a test with one thread for each rank. The run ends for all when the first rank fails or the time limit passes.
 */
public final class RankThreads<T extends @Nullable Object> {
    public static final Duration DEFAULT_LIMIT = Duration.ofMinutes(10);

    /** How long an interrupted rank has to end. After that its daemon thread is abandoned. */
    private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(10);

    /** The code that each rank runs. */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object> {
        T run(int rank) throws Exception;

        /** Runs after the rank's result or failure has been recorded, so it may safely make other ranks fail. */
        default void afterRun(int rank, @Nullable Throwable failure) throws Exception {}
    }

    private final int ranks;
    private final Duration limit;
    private final Duration interruptDelay;
    private final CountDownLatch running;
    private final Map<Integer, T> results = Collections.synchronizedMap(new TreeMap<>());

    /** Completes with the first failure, or with null once all ranks have ended. */
    private final CompletableFuture<@Nullable Throwable> outcome = new CompletableFuture<>();

    /** @param interruptDelay how long the other ranks have to end by themselves after one has failed */
    public RankThreads(int ranks, Duration limit, Duration interruptDelay) {
        if (ranks < 1) {
            throw new IllegalArgumentException("A world needs at least one rank, but got " + ranks);
        }
        if (!limit.isPositive()) {
            throw new IllegalArgumentException("The time limit must be above zero, but is " + limit);
        }
        this.ranks = ranks;
        this.limit = limit;
        this.interruptDelay = interruptDelay;
        running = new CountDownLatch(ranks);
    }

    /** Returns each rank's result, or throws what the first rank to fail threw. */
    public List<T> call(Work<T> work) {
        List<Thread> threads = IntStream.range(0, ranks)
                .mapToObj(rank -> LibraryThreads.start("rank-" + rank, () -> run(rank, work)))
                .toList();
        try {
            Throwable failure = awaitOutcome(threads);
            if (failure == null) {
                return Collections.unmodifiableList(new ArrayList<>(results.values()));
            }
            threads.forEach(Thread::interrupt);
            awaitEnd(EXIT_TIMEOUT);
            if (failure instanceof Error error) {
                throw error;
            }
            throw failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
        } catch (InterruptedException | ExecutionException e) {
            threads.forEach(Thread::interrupt);
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while the ranks were running", e);
        }
    }

    private void run(int rank, Work<T> work) {
        try {
            work.afterRun(rank, runAndRecord(rank, work));
        } catch (Throwable thrown) {
            fail(rank, thrown);
        } finally {
            running.countDown();
            if (running.getCount() == 0) {
                outcome.complete(null);
            }
        }
    }

    private @Nullable Throwable runAndRecord(int rank, Work<T> work) {
        try {
            results.put(rank, work.run(rank));
            return null;
        } catch (Throwable thrown) {
            fail(rank, thrown);
            return thrown;
        }
    }

    private synchronized void fail(int rank, Throwable thrown) {
        if (!outcome.isDone()) {
            thrown.addSuppressed(new Exception("Rank " + rank + " was the first to fail"));
            outcome.complete(thrown);
        }
    }

    private @Nullable Throwable awaitOutcome(List<Thread> threads) throws InterruptedException, ExecutionException {
        try {
            Throwable failure = outcome.get(TimeUnit.NANOSECONDS.convert(limit), TimeUnit.NANOSECONDS);
            awaitEnd(interruptDelay);
            return failure;
        } catch (TimeoutException e) {
            return timeLimitExceeded(threads);
        }
    }

    private void awaitEnd(Duration timeout) throws InterruptedException {
        boolean _ = running.await(timeout.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Returns an exception with the stack trace of each rank that is still running. */
    private IllegalStateException timeLimitExceeded(List<Thread> threads) {
        // Ranks that have a result wait for the others. Once all have one, they are closing.
        boolean closing = results.size() == ranks;
        List<Integer> unfinished = IntStream.range(0, ranks)
                .filter(rank -> closing ? threads.get(rank).isAlive() : !results.containsKey(rank))
                .boxed()
                .toList();
        IllegalStateException exceeded = new IllegalStateException(
                "Ranks %s have not ended within %s".formatted(unfinished, DurationText.of(limit.toNanos())));
        for (int rank : unfinished) {
            Exception stackTrace = new Exception("Rank " + rank + " is here");
            stackTrace.setStackTrace(threads.get(rank).getStackTrace());
            exceeded.addSuppressed(stackTrace);
        }
        return exceeded;
    }
}
