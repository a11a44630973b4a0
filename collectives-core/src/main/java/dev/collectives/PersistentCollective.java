package dev.collectives;

/** A call that was checked, planned and bound once, to be started many times on the same buffers. */
public interface PersistentCollective extends AutoCloseable {

    /**
     * Starts the call. It takes its place in the group's order now.
     *
     * @throws IllegalStateException if the last start is not done, or this is closed
     */
    void start();

    /**
     * Waits until the last start is done.
     *
     * @throws CollectiveException if it failed
     */
    void await();

    /** Returns whether the last start, if there was one, is done. */
    boolean isDone();

    /**
     * Releases the memory that the call has reserved. It is local, and may be called again.
     *
     * @throws IllegalStateException if the last start is not done
     */
    @Override
    void close();
}
