package dev.collectives;

import java.time.Duration;

/**
 * A group whose ranks exchange blocks with their neighbours. An output has one block for each of {@link #sources()},
 * and an all-to-all input has one for each of {@link #destinations()}. The block of a missing neighbour is not changed.
 */
public interface NeighborGroup extends CollectiveGroup {

    /**
     * Returns the ranks that this rank receives from. A grid lists the lower and then the upper neighbour of each
     * dimension, with {@link #NO_RANK} past an edge.
     */
    int[] sources();

    /** Returns the ranks that this rank sends to. In a grid they are the same as {@link #sources()}. */
    int[] destinations();

    /** Returns this rank's coordinates in a grid, whose last dimension varies fastest. They are empty in a graph. */
    int[] coordinates();

    /** Returns another rank's coordinates in a grid. They are empty in a graph. */
    int[] coordinates(int rank);

    /**
     * Returns the rank at these coordinates. Periodic dimensions wrap around. Past the edge of another it returns
     * {@link #NO_RANK}.
     */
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
