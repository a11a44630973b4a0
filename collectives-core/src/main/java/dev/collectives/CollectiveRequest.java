package dev.collectives;

import java.util.concurrent.CompletableFuture;

/** A call that has been started. Leave its buffers alone until it is done. Any thread may use a request. */
public interface CollectiveRequest {

    /**
     * Waits until this rank's part is done.
     *
     * @throws CollectiveException if the call failed
     */
    void await();

    /** Whether the call has finished or failed. */
    boolean isDone();

    /** A future of the call, which is completed off the library's threads. Cancelling it does not stop the call. */
    CompletableFuture<Void> toFuture();

    /**
     * The envelope of a finished receive.
     *
     * @throws IllegalStateException if this is no receive, or is not done
     */
    Envelope envelope();
}
