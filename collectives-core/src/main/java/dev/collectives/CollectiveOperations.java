package dev.collectives;

import org.jspecify.annotations.Nullable;

/**
 * The non-blocking forms of the operations of {@link CollectiveTemplate}, which describes them. They refuse memory that
 * is confined to a thread.
 *
 * @param <R> a request that has been started, or a call that is prepared
 */
public interface CollectiveOperations<R> {

    R barrier();

    R broadcast(TypedBuffer data, int root);

    R reduce(TypedBuffer in, @Nullable TypedBuffer out, ReduceOp op, int root);

    R allReduce(TypedBuffer in, TypedBuffer out, ReduceOp op);

    R reduceScatter(TypedBuffer in, TypedBuffer out, ReduceOp op);

    R scan(TypedBuffer in, TypedBuffer out, ReduceOp op);

    R exclusiveScan(TypedBuffer in, TypedBuffer out, ReduceOp op);

    R gather(TypedBuffer in, @Nullable TypedBuffer out, int root);

    R scatter(@Nullable TypedBuffer in, TypedBuffer out, int root);

    R allGather(TypedBuffer in, TypedBuffer out);

    R allToAll(TypedBuffer in, TypedBuffer out);

    R gatherV(TypedBuffer in, @Nullable TypedBuffer out, @Nullable Layout outLayout, int root);

    R scatterV(@Nullable TypedBuffer in, @Nullable Layout inLayout, TypedBuffer out, int root);

    R allGatherV(TypedBuffer in, TypedBuffer out, Layout outLayout);

    R allToAllV(TypedBuffer in, Layout inLayout, TypedBuffer out, Layout outLayout);

    R reduceScatterV(TypedBuffer in, Layout inLayout, TypedBuffer out, ReduceOp op);

    R send(TypedBuffer data, int destination, int tag);

    R sendSynchronously(TypedBuffer data, int destination, int tag);

    R receive(TypedBuffer data, int source, int tag);

    R allReduce(double[] values, ReduceOp op);

    R allReduce(float[] values, ReduceOp op);

    R allReduce(long[] values, ReduceOp op);

    R allReduce(int[] values, ReduceOp op);

    R broadcast(double[] values, int root);

    R broadcast(float[] values, int root);

    R broadcast(long[] values, int root);

    R broadcast(int[] values, int root);

    R broadcast(byte[] values, int root);
}
