package dev.collectives.mpi;

import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A call that has been started. Once a wait or a test has found it done, it {@link #isNull}, unless it is persistent. */
public class Request implements Freeable {
    private static final long MAX_PAUSE_NANOS = 1_000_000;

    final Supplier<Errhandler> errhandler;

    /** It is null while the request is not active. */
    private @Nullable Pending pending;

    /** The result, once {@link #getStatus} has found it. */
    private @Nullable Status known;

    private boolean cancelled;

    Request(@Nullable Pending pending, Supplier<Errhandler> errhandler) {
        this.pending = pending;
        this.errhandler = errhandler;
    }

    public final boolean isNull() {
        return !isActive() && !canStart();
    }

    /** Lets the call continue, but it can no longer be waited for. */
    @Override
    public final void free() throws MPIException {
        pending = null;
        forget();
    }

    /** Withdraws a receive that no message has matched. Any other call goes on. Either must still be waited for. */
    public final void cancel() throws MPIException {
        Pending work = pending;
        cancelled |= errhandler.get().check(() -> {
            if (isNull()) {
                throw new Failure(MPI.ERR_REQUEST, "This request is null");
            }
            return work != null && work.cancel();
        });
    }

    public final void waitFor() throws MPIException {
        waitStatus();
    }

    public final Status waitStatus() throws MPIException {
        try {
            return result();
        } finally {
            pending = null;
        }
    }

    public final boolean test() throws MPIException {
        return testStatus() != null;
    }

    /** Returns null while the call is not done. */
    public final @Nullable Status testStatus() throws MPIException {
        return isDone() ? waitStatus() : null;
    }

    /** Works like {@link #testStatus}, but leaves the request active. */
    public final @Nullable Status getStatus() throws MPIException {
        return isDone() ? result() : null;
    }

    public static void waitAll(Request[] requests) throws MPIException {
        waitAllStatus(requests);
    }

    public static Status[] waitAllStatus(Request[] requests) throws MPIException {
        return complete(requests, IntStream.range(0, requests.length).toArray());
    }

    public static boolean testAll(Request[] requests) throws MPIException {
        return testAllStatus(requests) != null;
    }

    /** Returns null unless all requests are done. */
    public static Status @Nullable [] testAllStatus(Request[] requests) throws MPIException {
        return Stream.of(requests).allMatch(Request::isDone) ? waitAllStatus(requests) : null;
    }

    /** Returns the index of a finished request, or {@link MPI#UNDEFINED} if none is active. */
    public static int waitAny(Request[] requests) throws MPIException {
        return waitAnyStatus(requests).getIndex();
    }

    public static Status waitAnyStatus(Request[] requests) throws MPIException {
        return anyActive(requests) ? complete(requests, awaitDone(requests, 1))[0] : new Status();
    }

    /** Returns the index of a finished request, or {@link MPI#UNDEFINED} if none is done. */
    public static int testAny(Request[] requests) throws MPIException {
        Status status = testAnyStatus(requests);
        return status == null ? MPI.UNDEFINED : status.getIndex();
    }

    /** Returns null if requests are active and none is done. */
    public static @Nullable Status testAnyStatus(Request[] requests) throws MPIException {
        int[] done = active(requests, Request::isDone, 1);
        return done.length > 0 ? complete(requests, done)[0] : anyActive(requests) ? null : new Status();
    }

    /** Returns the indexes of the requests that are done, as soon as one is. Returns null if none is active. */
    public static int @Nullable [] waitSome(Request[] requests) throws MPIException {
        return indexes(waitSomeStatus(requests));
    }

    public static Status @Nullable [] waitSomeStatus(Request[] requests) throws MPIException {
        return anyActive(requests) ? complete(requests, awaitDone(requests, requests.length)) : null;
    }

    /** Works like {@link #waitSome} without waiting, so the array may be empty. */
    public static int @Nullable [] testSome(Request[] requests) throws MPIException {
        return indexes(testSomeStatus(requests));
    }

    public static Status @Nullable [] testSomeStatus(Request[] requests) throws MPIException {
        return anyActive(requests) ? complete(requests, active(requests, Request::isDone, requests.length)) : null;
    }

    /** Returns whether this is a persistent request that has not been freed. */
    boolean canStart() {
        return false;
    }

    /** Drops what a persistent request needs to start again. */
    void forget() {}

    final boolean isActive() {
        return pending != null;
    }

    final void activate(Pending work) {
        pending = work;
        known = null;
        cancelled = false;
    }

    private Status result() throws MPIException {
        Pending work = pending;
        if (work == null) {
            return new Status();
        }
        if (known == null) {
            known = cancelled ? new Status() : errhandler.get().check(work::await);
            known.setCancelled(cancelled);
        }
        return known;
    }

    private boolean isDone() {
        return pending == null || pending.isDone();
    }

    private static int[] awaitDone(Request[] requests, int most) {
        for (long start = System.nanoTime();
                ;
                LockSupport.parkNanos(Math.min(MAX_PAUSE_NANOS, (System.nanoTime() - start) / 16))) {
            // After an interrupt, wait for the first request. That wait then fails, as every interrupted wait does.
            int[] done = Thread.currentThread().isInterrupted()
                    ? active(requests, _ -> true, 1)
                    : active(requests, Request::isDone, most);
            if (done.length > 0) {
                return done;
            }
        }
    }

    private static int[] active(Request[] requests, Predicate<Request> test, int most) {
        return IntStream.range(0, requests.length)
                .filter(i -> requests[i].isActive() && test.test(requests[i]))
                .limit(most)
                .toArray();
    }

    private static boolean anyActive(Request[] requests) {
        return Stream.of(requests).anyMatch(Request::isActive);
    }

    private static Status[] complete(Request[] requests, int[] indexes) throws MPIException {
        Status[] statuses = new Status[indexes.length];
        for (int i = 0; i < indexes.length; i++) {
            statuses[i] = requests[indexes[i]].waitStatus().withIndex(indexes[i]);
        }
        return statuses;
    }

    private static int @Nullable [] indexes(Status @Nullable [] statuses) {
        return statuses == null
                ? null
                : Stream.of(statuses).mapToInt(Status::getIndex).toArray();
    }
}
