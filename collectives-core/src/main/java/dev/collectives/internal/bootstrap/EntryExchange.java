package dev.collectives.internal.bootstrap;

import dev.collectives.internal.time.Deadline;
import java.util.List;

/** Gives every process the entries of all. */
interface EntryExchange {
    /** A wait wakes this often to look at its deadline, whose ticker need not follow the real time. */
    long POLL_MILLIS = 20;

    /**
     * Returns one entry for each rank, in rank order.
     *
     * @throws dev.collectives.CollectiveException if the deadline passes or the world cannot form
     */
    List<JoinEntry> allGather(JoinEntry own, Deadline deadline) throws InterruptedException;
}
