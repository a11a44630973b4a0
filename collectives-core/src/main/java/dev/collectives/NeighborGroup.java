package dev.collectives;

import java.time.Duration;

/**
 * A group whose ranks exchange blocks with their neighbours. An output has one block for each of {@link #sources()}, and
 * an all-to-all input one for each of {@link #destinations()}. The block of a missing neighbour is left alone.
 */
public interface NeighborGroup extends CollectiveGroup {

    /** Whom this rank receives from. In a grid: per dimension, lower then upper, with {@link #NO_RANK} past an edge. */
    int[] sources();

    /** Whom this rank sends to. In a grid, the same as {@link #sources()}. */
    int[] destinations();

    /** This rank's place in a grid, whose last dimension varies fastest. Empty in a graph. */
    int[] coordinates();

    /** Another rank's place in a grid. Empty in a graph. */
    int[] coordinates(int rank);

    /** The rank at a place in a grid. Periodic dimensions wrap; past the edge of another lies {@link #NO_RANK}. */
    int rankAt(int... coordinates);

    /** Sends all of {@code in} to every destination. */
    void neighborAllGather(TypedBuffer in, TypedBuffer out);

    /** Sends each destination its own block of {@code in}. */
    void neighborAllToAll(TypedBuffer in, TypedBuffer out);

    void neighborAllGatherV(TypedBuffer in, TypedBuffer out, Layout outLayout);

    void neighborAllToAllV(TypedBuffer in, Layout inLayout, TypedBuffer out, Layout outLayout);

    @Override
    NeighborOperations<CollectiveRequest> async();

    @Override
    NeighborOperations<PersistentCollective> persistent();

    @Override
    NeighborGroup withTimeout(Duration timeout);
}
