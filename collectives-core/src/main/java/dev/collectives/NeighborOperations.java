package dev.collectives;

/**
 * The non-blocking forms of the operations of {@link NeighborGroup}.
 *
 * @param <R> a request that has been started, or a call that is prepared
 */
public interface NeighborOperations<R> extends CollectiveOperations<R> {

    R neighborAllGather(TypedBuffer in, TypedBuffer out);

    R neighborAllToAll(TypedBuffer in, TypedBuffer out);

    R neighborAllGatherV(TypedBuffer in, TypedBuffer out, Layout outLayout);

    R neighborAllToAllV(TypedBuffer in, Layout inLayout, TypedBuffer out, Layout outLayout);
}
