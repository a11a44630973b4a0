package dev.collectives;

import java.util.List;

/** A change in the world, published as a Spring event. A process gets its events in order, on a thread of their own. */
public interface ClusterEvent {
    /** The epoch whose rank numbers it uses. */
    long epoch();

    /** This process has become a rank: of the first world, or as a replacement. */
    record Joined(long epoch, int rank, List<ClusterMember> members) implements ClusterEvent {}

    /** A rank has died, fallen silent or left, also at the normal end of a job. It may be this one. */
    record RankLost(long epoch, ClusterMember member, String reason) implements ClusterEvent {}

    /** The world has recovered, and this process, which was a rank before, is {@code rank} in it. */
    record NewEpoch(long epoch, int rank, List<ClusterMember> members) implements ClusterEvent {}
}
