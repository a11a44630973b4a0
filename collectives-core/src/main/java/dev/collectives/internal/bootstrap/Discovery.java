package dev.collectives.internal.bootstrap;

import dev.collectives.internal.wire.MemberRecord;
import java.util.List;

/** Finds the other ranks, and the processes that could replace them. It carries member records, never payload. */
public interface Discovery extends AutoCloseable {
    /**
     * Publishes this process and waits, up to the join timeout, until the world is full. While a world runs without it,
     * it waits as a spare with no deadline, until {@link #assignRank} is called. An interrupt ends the wait.
     *
     * @throws dev.collectives.CollectiveException if the world cannot be formed
     */
    Membership join(MemberRecord self);

    /**
     * Gives this process the rank that a running world offers, so that {@link #join} returns this membership. It does
     * not block. Returns false if the join has already ended.
     */
    boolean assignRank(Membership membership);

    /** Returns whether a process can ever come as a spare. If none can, a recovery does not wait for one. */
    default boolean supportsSpares() {
        return true;
    }

    /** Returns the spares that were alive at the latest poll and that fit this world. It does not block. */
    List<Spare> spares();

    /** Says whether a recovery waits for spares. While one does, the discovery polls more often. */
    void setSparesNeeded(boolean needed);

    /**
     * Registers a quick callback that runs whenever a process may have gone. The call is a hint, and proves nothing.
     */
    void onDeparture(Runnable callback);

    /** Leaves without disturbing the ranks that stay. It may be called more than once, and without a join. */
    @Override
    void close();
}
