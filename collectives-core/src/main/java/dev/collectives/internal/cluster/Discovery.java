package dev.collectives.internal.cluster;

import dev.collectives.internal.wire.MemberRecord;
import java.util.List;

/** Finds the other ranks, and the processes that could replace them. It carries records, never payload. */
public interface Discovery extends AutoCloseable {
    /**
     * Publishes this process and waits, up to the join timeout, until the world is full. While a world runs without it,
     * it waits as a spare with no deadline, until {@link #seat} is called. An interrupt ends the wait.
     *
     * @throws dev.collectives.CollectiveException if the world cannot be formed
     */
    Roster join(MemberRecord self);

    /**
     * Gives this process the place that a running world offers, so that {@link #join} returns this very roster. It does
     * not block. False if the join has already ended.
     */
    boolean seat(Roster roster);

    /** The spares that were alive at the last look and that fit this world. It does not block. */
    List<Spare> spares();

    /** Says whether a recovery waits for spares, so that they are worth looking for more often. */
    void wantSpares(boolean urgently);

    /** Has a quick action run whenever a process may have gone. That is a hint, and proves nothing. */
    void onDeparture(Runnable hint);

    /** Leaves, without disturbing the ranks that stay. May be repeated, and called without a join. */
    @Override
    void close();
}
