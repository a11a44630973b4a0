package dev.collectives.mpi;

import dev.collectives.CollectiveRequest;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A call that has been started. Once a wait or a test has found it done, it {@link #isNull}. */
public class Request {
    private static final long MAX_PAUSE_NANOS = 1_000_000;

    private final Operands data;
    private final @Nullable Datatype received;
    private @Nullable CollectiveRequest call;

    /** The datatype is null unless the call is a receive. */
    Request(@Nullable CollectiveRequest call, Operands data, @Nullable Datatype received) {
        this.call = call;
        this.data = data;
        this.received = received;
    }

    public final boolean isNull() {
        return call == null;
    }

    /** Lets the call continue, but it can no longer be waited for. */
    public final void free() throws MPIException {
        call = null;
    }

    public final void waitFor() throws MPIException {
        waitStatus();
    }

    public final Status waitStatus() throws MPIException {
        CollectiveRequest pending = call;
        call = null;
        return pending == null
                ? new Status()
                : MPIException.wrap(() -> {
                    pending.await();
                    data.writeBack();
                    return received == null ? new Status() : new Status(pending.envelope(), received);
                });
    }

    public final boolean test() throws MPIException {
        return testStatus() != null;
    }

    /** Returns null while the call is not done. */
    public final @Nullable Status testStatus() throws MPIException {
        return isDone() ? waitStatus() : null;
    }

    public static void waitAll(Request[] requests) throws MPIException {
        waitAllStatus(requests);
    }

    public static Status[] waitAllStatus(Request[] requests) throws MPIException {
        Status[] statuses = new Status[requests.length];
        for (int i = 0; i < requests.length; i++) {
            statuses[i] = requests[i].waitStatus().withIndex(i);
        }
        return statuses;
    }

    public static boolean testAll(Request[] requests) throws MPIException {
        boolean done = Stream.of(requests).allMatch(Request::isDone);
        if (done) {
            waitAll(requests);
        }
        return done;
    }

    /** Returns the index of a finished request, or {@link MPI#UNDEFINED} if all are null. */
    public static int waitAny(Request[] requests) throws MPIException {
        return waitAnyStatus(requests).getIndex();
    }

    public static Status waitAnyStatus(Request[] requests) throws MPIException {
        for (long start = System.nanoTime();
                !Stream.of(requests).allMatch(Request::isNull);
                LockSupport.parkNanos(Math.min(MAX_PAUSE_NANOS, (System.nanoTime() - start) / 16))) {
            // After an interrupt, wait for the first request. That wait then fails, as every interrupted wait does.
            int done = first(requests, Thread.currentThread().isInterrupted() ? _ -> true : Request::isDone);
            if (done != MPI.UNDEFINED) {
                return requests[done].waitStatus().withIndex(done);
            }
        }
        return new Status();
    }

    /** Returns the index of a finished request, or {@link MPI#UNDEFINED} if none is done. */
    public static int testAny(Request[] requests) throws MPIException {
        int done = firstDone(requests);
        if (done != MPI.UNDEFINED) {
            requests[done].waitFor();
        }
        return done;
    }

    /** Returns null if requests are pending and none is done. */
    public static @Nullable Status testAnyStatus(Request[] requests) throws MPIException {
        return firstDone(requests) == MPI.UNDEFINED && !Stream.of(requests).allMatch(Request::isNull)
                ? null
                : waitAnyStatus(requests);
    }

    /** Returns null unless all requests are done. */
    public static Status @Nullable [] testAllStatus(Request[] requests) throws MPIException {
        return Stream.of(requests).allMatch(Request::isDone) ? waitAllStatus(requests) : null;
    }

    private static int firstDone(Request[] requests) {
        return first(requests, Request::isDone);
    }

    private static int first(Request[] requests, Predicate<Request> test) {
        return IntStream.range(0, requests.length)
                .filter(i -> !requests[i].isNull() && test.test(requests[i]))
                .findFirst()
                .orElse(MPI.UNDEFINED);
    }

    private boolean isDone() {
        return call == null || call.isDone();
    }
}
