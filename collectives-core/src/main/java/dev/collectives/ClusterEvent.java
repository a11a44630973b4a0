package dev.collectives;

import java.util.List;

/**
 * A change in the world. The starter publishes it as a Spring event. A process gets its events in order, on a separate
 * thread.
 */
public interface ClusterEvent {
    /** Returns the epoch to which the event's rank numbers belong. */
    long epoch();

    /** This process has become a rank, either of the first world or as a replacement. */
    record Joined(long epoch, int rank, List<ClusterMember> members) implements ClusterEvent {}

    /**
     * A rank has died, stopped answering or left, which it also does at the normal end of a job. It may be this rank.
     */
    record RankLost(long epoch, ClusterMember member, String reason) implements ClusterEvent {}

    /** The world has recovered. This process was a rank before, and is now {@code rank}. */
    record NewEpoch(long epoch, int rank, List<ClusterMember> members) implements ClusterEvent {}
}
