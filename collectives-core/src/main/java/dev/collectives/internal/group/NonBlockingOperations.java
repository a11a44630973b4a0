package dev.collectives.internal.group;

import dev.collectives.Layout;
import dev.collectives.NeighborOperations;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.engine.exec.CallArgs;
import dev.collectives.internal.engine.p2p.Message;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns each non-blocking call into a {@link Task}, which a subclass starts at once or keeps for later. */
@SuppressWarnings("GuardedBy") // The checker does not know GroupState.lock.
abstract class NonBlockingOperations<R> implements NeighborOperations<R> {
    private final Supplier<Group> source;
    final long timeoutNanos;

    /** The group is looked up for each call, because a recovery replaces it. */
    NonBlockingOperations(Supplier<Group> source, long timeoutNanos) {
        this.source = source;
        this.timeoutNanos = timeoutNanos;
    }

    /** Starts or keeps a prepared task. It runs under the engine's lock. */
    abstract R accept(Group group, Task task);

    private R prepared(Function<Group, Task> prepare) {
        Group group = source.get();
        group.state().lock(timeoutNanos);
        try {
            return accept(group, prepare.apply(group));
        } finally {
            group.engine().unlock();
        }
    }

    private R call(CallArgs args, @Nullable TypedBuffer in, @Nullable TypedBuffer out) {
        return prepared(group -> group.prepare(args, in, out));
    }

    @Override
    public R barrier() {
        return call(new CallArgs(Collective.BARRIER), null, null);
    }

    @Override
    public R broadcast(TypedBuffer data, int root) {
        return call(new CallArgs(Collective.BROADCAST).root(root), data, data);
    }

    @Override
    public R reduce(TypedBuffer in, @Nullable TypedBuffer out, ReduceOp op, int root) {
        return call(new CallArgs(Collective.REDUCE).op(op).root(root), in, out);
    }

    @Override
    public R allReduce(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        return call(new CallArgs(Collective.ALL_REDUCE).op(op), in, out);
    }

    @Override
    public R reduceScatter(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        return call(new CallArgs(Collective.REDUCE_SCATTER).op(op), in, out);
    }

    @Override
    public R scan(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        return call(new CallArgs(Collective.SCAN).op(op), in, out);
    }

    @Override
    public R exclusiveScan(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        return call(new CallArgs(Collective.EXCLUSIVE_SCAN).op(op), in, out);
    }

    @Override
    public R gather(TypedBuffer in, @Nullable TypedBuffer out, int root) {
        return call(new CallArgs(Collective.GATHER).root(root), in, out);
    }

    @Override
    public R scatter(@Nullable TypedBuffer in, TypedBuffer out, int root) {
        return call(new CallArgs(Collective.SCATTER).root(root), in, out);
    }

    @Override
    public R allGather(TypedBuffer in, TypedBuffer out) {
        return call(new CallArgs(Collective.ALL_GATHER), in, out);
    }

    @Override
    public R allToAll(TypedBuffer in, TypedBuffer out) {
        return call(new CallArgs(Collective.ALL_TO_ALL), in, out);
    }

    @Override
    public R gatherV(TypedBuffer in, @Nullable TypedBuffer out, @Nullable Layout outLayout, int root) {
        return call(new CallArgs(Collective.GATHER_V).outLayout(outLayout).root(root), in, out);
    }

    @Override
    public R scatterV(@Nullable TypedBuffer in, @Nullable Layout inLayout, TypedBuffer out, int root) {
        return call(new CallArgs(Collective.SCATTER_V).inLayout(inLayout).root(root), in, out);
    }

    @Override
    public R allGatherV(TypedBuffer in, TypedBuffer out, Layout outLayout) {
        return call(new CallArgs(Collective.ALL_GATHER_V).outLayout(outLayout), in, out);
    }

    @Override
    public R allToAllV(TypedBuffer in, Layout inLayout, TypedBuffer out, Layout outLayout) {
        return call(new CallArgs(Collective.ALL_TO_ALL_V).inLayout(inLayout).outLayout(outLayout), in, out);
    }

    @Override
    public R reduceScatterV(TypedBuffer in, Layout inLayout, TypedBuffer out, ReduceOp op) {
        return call(new CallArgs(Collective.REDUCE_SCATTER_V).inLayout(inLayout).op(op), in, out);
    }

    @Override
    public R neighborAllGather(TypedBuffer in, TypedBuffer out) {
        return call(new CallArgs(Collective.NEIGHBOR_ALL_GATHER), in, out);
    }

    @Override
    public R neighborAllToAll(TypedBuffer in, TypedBuffer out) {
        return call(new CallArgs(Collective.NEIGHBOR_ALL_TO_ALL), in, out);
    }

    @Override
    public R neighborAllGatherV(TypedBuffer in, TypedBuffer out, Layout outLayout) {
        return call(new CallArgs(Collective.NEIGHBOR_ALL_GATHER_V).outLayout(outLayout), in, out);
    }

    @Override
    public R neighborAllToAllV(TypedBuffer in, Layout inLayout, TypedBuffer out, Layout outLayout) {
        return call(
                new CallArgs(Collective.NEIGHBOR_ALL_TO_ALL_V)
                        .inLayout(inLayout)
                        .outLayout(outLayout),
                in,
                out);
    }

    @Override
    public R send(TypedBuffer data, int destination, int tag) {
        return prepared(group -> group.prepare(true, data, destination, tag));
    }

    @Override
    public R sendSynchronously(TypedBuffer data, int destination, int tag) {
        return prepared(group -> group.prepare(true, data, destination, tag).as(Message.Form.SYNCHRONOUS));
    }

    @Override
    public R receive(TypedBuffer data, int source, int tag) {
        return prepared(group -> group.prepare(false, data, source, tag));
    }

    @Override
    public R allReduce(double[] values, ReduceOp op) {
        return allReduceInPlace(TypedBuffer.of(ArgumentBinder.notNull(values, "array")), op);
    }

    @Override
    public R allReduce(float[] values, ReduceOp op) {
        return allReduceInPlace(TypedBuffer.of(ArgumentBinder.notNull(values, "array")), op);
    }

    @Override
    public R allReduce(long[] values, ReduceOp op) {
        return allReduceInPlace(TypedBuffer.of(ArgumentBinder.notNull(values, "array")), op);
    }

    @Override
    public R allReduce(int[] values, ReduceOp op) {
        return allReduceInPlace(TypedBuffer.of(ArgumentBinder.notNull(values, "array")), op);
    }

    @Override
    public R broadcast(double[] values, int root) {
        return broadcast(TypedBuffer.of(ArgumentBinder.notNull(values, "array")), root);
    }

    @Override
    public R broadcast(float[] values, int root) {
        return broadcast(TypedBuffer.of(ArgumentBinder.notNull(values, "array")), root);
    }

    @Override
    public R broadcast(long[] values, int root) {
        return broadcast(TypedBuffer.of(ArgumentBinder.notNull(values, "array")), root);
    }

    @Override
    public R broadcast(int[] values, int root) {
        return broadcast(TypedBuffer.of(ArgumentBinder.notNull(values, "array")), root);
    }

    @Override
    public R broadcast(byte[] values, int root) {
        return broadcast(TypedBuffer.of(ArgumentBinder.notNull(values, "array")), root);
    }

    private R allReduceInPlace(TypedBuffer values, ReduceOp op) {
        return allReduce(values, values, op);
    }
}
