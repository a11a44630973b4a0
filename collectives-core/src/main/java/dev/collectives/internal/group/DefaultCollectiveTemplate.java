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
import dev.collectives.internal.engine.Engine;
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

    final void call(
            Collective collective,
            @Nullable TypedBuffer in,
            @Nullable Layout inLayout,
            @Nullable TypedBuffer out,
            @Nullable Layout outLayout,
            @Nullable ReduceOp op,
            int root) {
        group().run(collective, collective.label(), in, inLayout, out, outLayout, op, root, timeoutNanos);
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
        call(Collective.BARRIER, null, null, null, null, null, 0);
    }

    @Override
    public void broadcast(TypedBuffer data, int root) {
        call(Collective.BROADCAST, data, null, data, null, null, root);
    }

    @Override
    public void reduce(TypedBuffer in, @Nullable TypedBuffer out, ReduceOp op, int root) {
        call(Collective.REDUCE, in, null, out, null, op, root);
    }

    @Override
    public void allReduce(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        call(Collective.ALL_REDUCE, in, null, out, null, op, 0);
    }

    @Override
    public void reduceScatter(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        call(Collective.REDUCE_SCATTER, in, null, out, null, op, 0);
    }

    @Override
    public void scan(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        call(Collective.SCAN, in, null, out, null, op, 0);
    }

    @Override
    public void exclusiveScan(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        call(Collective.EXCLUSIVE_SCAN, in, null, out, null, op, 0);
    }

    @Override
    public void gather(TypedBuffer in, @Nullable TypedBuffer out, int root) {
        call(Collective.GATHER, in, null, out, null, null, root);
    }

    @Override
    public void scatter(@Nullable TypedBuffer in, TypedBuffer out, int root) {
        call(Collective.SCATTER, in, null, out, null, null, root);
    }

    @Override
    public void allGather(TypedBuffer in, TypedBuffer out) {
        call(Collective.ALL_GATHER, in, null, out, null, null, 0);
    }

    @Override
    public void allToAll(TypedBuffer in, TypedBuffer out) {
        call(Collective.ALL_TO_ALL, in, null, out, null, null, 0);
    }

    @Override
    public void gatherV(TypedBuffer in, @Nullable TypedBuffer out, @Nullable Layout outLayout, int root) {
        call(Collective.GATHER_V, in, null, out, outLayout, null, root);
    }

    @Override
    public void scatterV(@Nullable TypedBuffer in, @Nullable Layout inLayout, TypedBuffer out, int root) {
        call(Collective.SCATTER_V, in, inLayout, out, null, null, root);
    }

    @Override
    public void allGatherV(TypedBuffer in, TypedBuffer out, Layout outLayout) {
        call(Collective.ALL_GATHER_V, in, null, out, outLayout, null, 0);
    }

    @Override
    public void allToAllV(TypedBuffer in, Layout inLayout, TypedBuffer out, Layout outLayout) {
        call(Collective.ALL_TO_ALL_V, in, inLayout, out, outLayout, null, 0);
    }

    @Override
    public void reduceScatterV(TypedBuffer in, Layout inLayout, TypedBuffer out, ReduceOp op) {
        call(Collective.REDUCE_SCATTER_V, in, inLayout, out, null, op, 0);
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
        group().run(Collective.ALL_REDUCE, values, DataType.FLOAT64, op, 0, timeoutNanos);
    }

    @Override
    public void allReduce(float[] values, ReduceOp op) {
        group().run(Collective.ALL_REDUCE, values, DataType.FLOAT32, op, 0, timeoutNanos);
    }

    @Override
    public void allReduce(long[] values, ReduceOp op) {
        group().run(Collective.ALL_REDUCE, values, DataType.INT64, op, 0, timeoutNanos);
    }

    @Override
    public void allReduce(int[] values, ReduceOp op) {
        group().run(Collective.ALL_REDUCE, values, DataType.INT32, op, 0, timeoutNanos);
    }

    @Override
    public void broadcast(double[] values, int root) {
        group().run(Collective.BROADCAST, values, DataType.FLOAT64, null, root, timeoutNanos);
    }

    @Override
    public void broadcast(float[] values, int root) {
        group().run(Collective.BROADCAST, values, DataType.FLOAT32, null, root, timeoutNanos);
    }

    @Override
    public void broadcast(long[] values, int root) {
        group().run(Collective.BROADCAST, values, DataType.INT64, null, root, timeoutNanos);
    }

    @Override
    public void broadcast(int[] values, int root) {
        group().run(Collective.BROADCAST, values, DataType.INT32, null, root, timeoutNanos);
    }

    @Override
    public void broadcast(byte[] values, int root) {
        group().run(Collective.BROADCAST, values, DataType.INT8, null, root, timeoutNanos);
    }

    @Override
    public double allReduce(double value, ReduceOp op) {
        return Double.longBitsToDouble(
                group().allReduce(Double.doubleToRawLongBits(value), DataType.FLOAT64, op, timeoutNanos));
    }

    @Override
    public float allReduce(float value, ReduceOp op) {
        return Float.intBitsToFloat(allReduce32Bits(Float.floatToRawIntBits(value), DataType.FLOAT32, op));
    }

    @Override
    public long allReduce(long value, ReduceOp op) {
        return group().allReduce(value, DataType.INT64, op, timeoutNanos);
    }

    @Override
    public int allReduce(int value, ReduceOp op) {
        return allReduce32Bits(value, DataType.INT32, op);
    }

    private int allReduce32Bits(int bits, DataType type, ReduceOp op) {
        return (int) (group().allReduce((long) bits << INT_SHIFT, type, op, timeoutNanos) >> INT_SHIFT);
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
        Engine engine = group().engine();
        return engine.locked(() -> engine.allocate(type, count * type.byteSize()));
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
        group.engine().runLocked(() -> group.state().abort("aborted it: " + cause, cause));
    }
}
