package dev.collectives;

import java.util.concurrent.CompletableFuture;

/** A call that has been started. Do not touch its buffers until it is done. Any thread may use a request. */
public interface CollectiveRequest {

    /**
     * Waits until this rank's part is done.
     *
     * @throws CollectiveException if the call failed
     */
    void await();

    /** Returns whether the call has finished or failed. */
    boolean isDone();

    /**
     * Returns a future of the call, whose dependent actions never run on the engine's threads. Cancelling it does not
     * stop the call.
     */
    CompletableFuture<Void> toFuture();

    /**
     * Returns the envelope of a finished receive.
     *
     * @throws IllegalStateException if this is not a receive, or is not done
     */
    Envelope envelope();

    /**
     * Withdraws a receive that no message has matched, and returns whether it did. The request is then done, as if it had
     * received from {@link CollectiveTemplate#NO_RANK}. Any other call goes on.
     */
    default boolean cancel() {
        return false;
    }
}
