package dev.collectives.internal.group;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.Envelope;
import dev.collectives.Layout;
import dev.collectives.NeighborGroup;
import dev.collectives.NeighborOperations;
import dev.collectives.ObjectCollectives;
import dev.collectives.PersistentCollective;
import dev.collectives.Received;
import dev.collectives.ReduceOp;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.engine.exec.CallArgs;
import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.view.Overlap;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Implements the blocking calls of a group. If the group is still forming, the first use waits for it. */
public class DefaultCollectiveTemplate implements CollectiveTemplate {
    private static final int INT_SHIFT = ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN) ? 0 : Integer.SIZE;

    private final Supplier<Group> source;
    private final long timeoutNanos;
    private final CallArgsCache argsCache = new CallArgsCache();

    public DefaultCollectiveTemplate(Supplier<Group> source, long timeoutNanos) {
        this.source = source;
        this.timeoutNanos = timeoutNanos;
    }

    public static long nanos(@Nullable Duration timeout) {
        if (timeout == null || !timeout.isPositive()) {
            throw new IllegalArgumentException("A timeout must be positive, but is " + timeout);
        }
        return TimeUnit.NANOSECONDS.convert(timeout);
    }

    public final Group group() {
        return source.get();
    }

    final long timeoutNanos() {
        return timeoutNanos;
    }

    final CallArgs args(Collective collective) {
        return argsCache.get(collective);
    }

    final void call(CallArgs args, @Nullable TypedBuffer in, @Nullable TypedBuffer out) {
        group().run(args, in, out, timeoutNanos);
    }

    @Override
    public int rank() {
        return group().members().rank();
    }

    @Override
    public int size() {
        return group().members().size();
    }

    @Override
    public void barrier() {
        call(args(Collective.BARRIER), null, null);
    }

    @Override
    public void broadcast(TypedBuffer data, int root) {
        call(args(Collective.BROADCAST).root(root), data, data);
    }

    @Override
    public void reduce(TypedBuffer in, @Nullable TypedBuffer out, ReduceOp op, int root) {
        call(args(Collective.REDUCE).op(op).root(root), in, out);
    }

    @Override
    public void allReduce(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        call(args(Collective.ALL_REDUCE).op(op), in, out);
    }

    @Override
    public void reduceScatter(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        call(args(Collective.REDUCE_SCATTER).op(op), in, out);
    }

    @Override
    public void scan(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        call(args(Collective.SCAN).op(op), in, out);
    }

    @Override
    public void exclusiveScan(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        call(args(Collective.EXCLUSIVE_SCAN).op(op), in, out);
    }

    @Override
    public void gather(TypedBuffer in, @Nullable TypedBuffer out, int root) {
        call(args(Collective.GATHER).root(root), in, out);
    }

    @Override
    public void scatter(@Nullable TypedBuffer in, TypedBuffer out, int root) {
        call(args(Collective.SCATTER).root(root), in, out);
    }

    @Override
    public void allGather(TypedBuffer in, TypedBuffer out) {
        call(args(Collective.ALL_GATHER), in, out);
    }

    @Override
    public void allToAll(TypedBuffer in, TypedBuffer out) {
        call(args(Collective.ALL_TO_ALL), in, out);
    }

    @Override
    public void gatherV(TypedBuffer in, @Nullable TypedBuffer out, @Nullable Layout outLayout, int root) {
        call(args(Collective.GATHER_V).outLayout(outLayout).root(root), in, out);
    }

    @Override
    public void scatterV(@Nullable TypedBuffer in, @Nullable Layout inLayout, TypedBuffer out, int root) {
        call(args(Collective.SCATTER_V).inLayout(inLayout).root(root), in, out);
    }

    @Override
    public void allGatherV(TypedBuffer in, TypedBuffer out, Layout outLayout) {
        call(args(Collective.ALL_GATHER_V).outLayout(outLayout), in, out);
    }

    @Override
    public void allToAllV(TypedBuffer in, Layout inLayout, TypedBuffer out, Layout outLayout) {
        call(args(Collective.ALL_TO_ALL_V).inLayout(inLayout).outLayout(outLayout), in, out);
    }

    @Override
    public void reduceScatterV(TypedBuffer in, Layout inLayout, TypedBuffer out, ReduceOp op) {
        call(args(Collective.REDUCE_SCATTER_V).inLayout(inLayout).op(op), in, out);
    }

    @Override
    public NeighborOperations<CollectiveRequest> async() {
        return new AsyncOperations(source, timeoutNanos);
    }

    @Override
    public NeighborOperations<PersistentCollective> persistent() {
        return new PersistentOperations(source, timeoutNanos);
    }

    @Override
    public void send(TypedBuffer data, int destination, int tag) {
        group().sendReceive(ArgumentBinder.notNull(data, "data"), destination, tag, null, NO_RANK, 0, timeoutNanos);
    }

    @Override
    public Envelope receive(TypedBuffer data, int source, int tag) {
        return requireNonNull(
                group().sendReceive(null, NO_RANK, 0, ArgumentBinder.notNull(data, "data"), source, tag, timeoutNanos));
    }

    @Override
    public Envelope sendReceive(
            TypedBuffer in, int destination, int sendTag, TypedBuffer out, int source, int receiveTag) {
        TypedBuffer sent = ArgumentBinder.notNull(in, "input");
        if (Overlap.between(
                ArgumentBinder.requireUsable(in, false, true), Buffers.view(ArgumentBinder.notNull(out, "output")))) {
            ArgumentBinder.requireSameMemory(in, out);
            sent = Buffers.copyOnHeap(in);
        }
        return requireNonNull(group().sendReceive(sent, destination, sendTag, out, source, receiveTag, timeoutNanos));
    }

    @Override
    public void allReduce(double[] values, ReduceOp op) {
        group().runOnArray(args(Collective.ALL_REDUCE).op(op), values, DataType.FLOAT64, timeoutNanos);
    }

    @Override
    public void allReduce(float[] values, ReduceOp op) {
        group().runOnArray(args(Collective.ALL_REDUCE).op(op), values, DataType.FLOAT32, timeoutNanos);
    }

    @Override
    public void allReduce(long[] values, ReduceOp op) {
        group().runOnArray(args(Collective.ALL_REDUCE).op(op), values, DataType.INT64, timeoutNanos);
    }

    @Override
    public void allReduce(int[] values, ReduceOp op) {
        group().runOnArray(args(Collective.ALL_REDUCE).op(op), values, DataType.INT32, timeoutNanos);
    }

    @Override
    public void broadcast(double[] values, int root) {
        group().runOnArray(args(Collective.BROADCAST).root(root), values, DataType.FLOAT64, timeoutNanos);
    }

    @Override
    public void broadcast(float[] values, int root) {
        group().runOnArray(args(Collective.BROADCAST).root(root), values, DataType.FLOAT32, timeoutNanos);
    }

    @Override
    public void broadcast(long[] values, int root) {
        group().runOnArray(args(Collective.BROADCAST).root(root), values, DataType.INT64, timeoutNanos);
    }

    @Override
    public void broadcast(int[] values, int root) {
        group().runOnArray(args(Collective.BROADCAST).root(root), values, DataType.INT32, timeoutNanos);
    }

    @Override
    public void broadcast(byte[] values, int root) {
        group().runOnArray(args(Collective.BROADCAST).root(root), values, DataType.INT8, timeoutNanos);
    }

    @Override
    public double allReduce(double value, ReduceOp op) {
        return Double.longBitsToDouble(allReduceBits(Double.doubleToRawLongBits(value), DataType.FLOAT64, op));
    }

    @Override
    public float allReduce(float value, ReduceOp op) {
        return Float.intBitsToFloat(allReduce32Bits(Float.floatToRawIntBits(value), DataType.FLOAT32, op));
    }

    @Override
    public long allReduce(long value, ReduceOp op) {
        return allReduceBits(value, DataType.INT64, op);
    }

    @Override
    public int allReduce(int value, ReduceOp op) {
        return allReduce32Bits(value, DataType.INT32, op);
    }

    private long allReduceBits(long bits, DataType type, ReduceOp op) {
        return group().runOnScalar(args(Collective.ALL_REDUCE).op(op), bits, type, timeoutNanos);
    }

    private int allReduce32Bits(int bits, DataType type, ReduceOp op) {
        return (int) (allReduceBits((long) bits << INT_SHIFT, type, op) >> INT_SHIFT);
    }

    @Override
    public Received allGatherV(TypedBuffer in) {
        return new CountExchange(group(), timeoutNanos).allGather("allGatherV", in);
    }

    @Override
    public Received allToAllV(TypedBuffer in, Layout inLayout) {
        return new CountExchange(group(), timeoutNanos).allToAll(in, inLayout);
    }

    @Override
    public ObjectCollectives objects() {
        return new DefaultObjectCollectives(this);
    }

    @Override
    public SharedBuffer allocate(DataType type, long count) {
        if (count < 0
                || count > Long.MAX_VALUE / ArgumentBinder.notNull(type, "type").byteSize()) {
            throw new IllegalArgumentException("Cannot allocate " + count + " elements of " + type);
        }
        return group().engine().allocate(type, count * type.byteSize());
    }

    @Override
    public CollectiveGroup duplicate() {
        return new DefaultCollectiveGroup(groupFactory().duplicate(), timeoutNanos);
    }

    @Override
    public CollectiveGroup split(int color, int key) {
        return new DefaultCollectiveGroup(groupFactory().split(color, key), timeoutNanos);
    }

    @Override
    public CollectiveGroup splitByHost() {
        return new DefaultCollectiveGroup(groupFactory().splitByHost(), timeoutNanos);
    }

    @Override
    public NeighborGroup cartesian(int[] dimensions, boolean[] periodic) {
        CartesianGrid grid = new CartesianGrid(dimensions, periodic, size());
        return new DefaultNeighborGroup(groupFactory().cartesian(grid), timeoutNanos, grid);
    }

    @Override
    public NeighborGroup graph(int[] sources, int[] destinations) {
        return new DefaultNeighborGroup(groupFactory().graph(sources, destinations), timeoutNanos, null);
    }

    @Override
    public CollectiveGroup shrink() {
        return new DefaultCollectiveGroup(groupFactory().shrink(), timeoutNanos);
    }

    private GroupFactory groupFactory() {
        return new GroupFactory(group(), timeoutNanos);
    }

    @Override
    public CollectiveTemplate withTimeout(Duration timeout) {
        return new DefaultCollectiveTemplate(source, nanos(timeout));
    }

    @Override
    public void abort(Throwable cause) {
        Group group = group();
        group.engine().runOrDefer(() -> group.state().abort("aborted it: " + cause, cause));
    }
}
