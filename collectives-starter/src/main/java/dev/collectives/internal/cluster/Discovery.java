package dev.collectives.internal.cluster;

import dev.collectives.internal.wire.MemberRecord;

/** Finds the other ranks. It carries records, never payload. */
public interface Discovery extends AutoCloseable {

    /**
     * Publishes this process and waits, up to the join timeout, until the world is full. An interrupt ends the wait.
     *
     * @throws dev.collectives.CollectiveException if the world cannot be formed
     */
    Roster join(MemberRecord self);

    /** Leaves, without disturbing the ranks that stay. May be repeated, and called without a join. */
    @Override
    void close();
}
