package dev.collectives.internal.group;

import dev.collectives.ClaimedMessage;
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
import dev.collectives.Probe;
import dev.collectives.Received;
import dev.collectives.ReduceOp;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.engine.p2p.Message;
import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.view.Overlap;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Implements the blocking calls of a group. If the group is still forming, the first use waits for it. */
public class DefaultCollectiveTemplate implements CollectiveTemplate {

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

    final BlockingCall begin(Collective collective) {
        return group().begin(collective, timeoutNanos);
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
        begin(Collective.BARRIER).run(null, null);
    }

    @Override
    public void broadcast(TypedBuffer data, int root) {
        begin(Collective.BROADCAST).root(root).run(data, data);
    }

    @Override
    public void reduce(TypedBuffer in, @Nullable TypedBuffer out, ReduceOp op, int root) {
        begin(Collective.REDUCE).op(op).root(root).run(in, out);
    }

    @Override
    public void allReduce(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        begin(Collective.ALL_REDUCE).op(op).run(in, out);
    }

    @Override
    public void reduceScatter(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        begin(Collective.REDUCE_SCATTER).op(op).run(in, out);
    }

    @Override
    public void scan(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        begin(Collective.SCAN).op(op).run(in, out);
    }

    @Override
    public void exclusiveScan(TypedBuffer in, TypedBuffer out, ReduceOp op) {
        begin(Collective.EXCLUSIVE_SCAN).op(op).run(in, out);
    }

    @Override
    public void gather(TypedBuffer in, @Nullable TypedBuffer out, int root) {
        begin(Collective.GATHER).root(root).run(in, out);
    }

    @Override
    public void scatter(@Nullable TypedBuffer in, TypedBuffer out, int root) {
        begin(Collective.SCATTER).root(root).run(in, out);
    }

    @Override
    public void allGather(TypedBuffer in, TypedBuffer out) {
        begin(Collective.ALL_GATHER).run(in, out);
    }

    @Override
    public void allToAll(TypedBuffer in, TypedBuffer out) {
        begin(Collective.ALL_TO_ALL).run(in, out);
    }

    @Override
    public void gatherV(TypedBuffer in, @Nullable TypedBuffer out, @Nullable Layout outLayout, int root) {
        begin(Collective.GATHER_V).outLayout(outLayout).root(root).run(in, out);
    }

    @Override
    public void scatterV(@Nullable TypedBuffer in, @Nullable Layout inLayout, TypedBuffer out, int root) {
        begin(Collective.SCATTER_V).inLayout(inLayout).root(root).run(in, out);
    }

    @Override
    public void allGatherV(TypedBuffer in, TypedBuffer out, Layout outLayout) {
        begin(Collective.ALL_GATHER_V).outLayout(outLayout).run(in, out);
    }

    @Override
    public void allToAllV(TypedBuffer in, Layout inLayout, TypedBuffer out, Layout outLayout) {
        begin(Collective.ALL_TO_ALL_V).inLayout(inLayout).outLayout(outLayout).run(in, out);
    }

    @Override
    public void reduceScatterV(TypedBuffer in, Layout inLayout, TypedBuffer out, ReduceOp op) {
        begin(Collective.REDUCE_SCATTER_V).inLayout(inLayout).op(op).run(in, out);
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
        group().messages().send(data, destination, tag, timeoutNanos);
    }

    @Override
    public Envelope receive(TypedBuffer data, int source, int tag) {
        return group().messages().receive(data, source, tag, timeoutNanos);
    }

    @Override
    public void sendSynchronously(TypedBuffer data, int destination, int tag) {
        specialMessages().sendSynchronously(data, destination, tag);
    }

    @Override
    public Probe probe(int source, int tag) {
        return specialMessages().probe(Message.Form.PROBE, source, tag).probe();
    }

    @Override
    public Optional<Probe> tryProbe(int source, int tag) {
        return specialMessages().tryProbe(Message.Form.PROBE, source, tag).map(Message::probe);
    }

    @Override
    public ClaimedMessage claim(int source, int tag) {
        SpecialMessages messages = specialMessages();
        return messages.claimed(messages.probe(Message.Form.CLAIM, source, tag));
    }

    @Override
    public Optional<ClaimedMessage> tryClaim(int source, int tag) {
        SpecialMessages messages = specialMessages();
        return messages.tryProbe(Message.Form.CLAIM, source, tag).map(messages::claimed);
    }

    final SpecialMessages specialMessages() {
        return new SpecialMessages(group(), timeoutNanos);
    }

    @Override
    public Envelope sendReceive(
            TypedBuffer in, int destination, int sendTag, TypedBuffer out, int source, int receiveTag) {
        TypedBuffer sent = ArgumentBinder.notNull(in, "input");
        if (Overlap.between(
                ArgumentBinder.requireUsable(in, false, true), Buffers.view(ArgumentBinder.notNull(out, "output")))) {
            ArgumentBinder.requireSameMemory(in, out);
            sent = Buffers.view(in).isOnDevice()
                    ? group().copyFromDevice(in, timeoutNanos)
                    : Buffers.copyOnHeap(in, () -> {});
        }
        return group().messages().sendReceive(sent, destination, sendTag, out, source, receiveTag, timeoutNanos);
    }

    @Override
    public void allReduce(double[] values, ReduceOp op) {
        begin(Collective.ALL_REDUCE).op(op).runOnArray(values, DataType.FLOAT64);
    }

    @Override
    public void allReduce(float[] values, ReduceOp op) {
        begin(Collective.ALL_REDUCE).op(op).runOnArray(values, DataType.FLOAT32);
    }

    @Override
    public void allReduce(long[] values, ReduceOp op) {
        begin(Collective.ALL_REDUCE).op(op).runOnArray(values, DataType.INT64);
    }

    @Override
    public void allReduce(int[] values, ReduceOp op) {
        begin(Collective.ALL_REDUCE).op(op).runOnArray(values, DataType.INT32);
    }

    @Override
    public void broadcast(double[] values, int root) {
        begin(Collective.BROADCAST).root(root).runOnArray(values, DataType.FLOAT64);
    }

    @Override
    public void broadcast(float[] values, int root) {
        begin(Collective.BROADCAST).root(root).runOnArray(values, DataType.FLOAT32);
    }

    @Override
    public void broadcast(long[] values, int root) {
        begin(Collective.BROADCAST).root(root).runOnArray(values, DataType.INT64);
    }

    @Override
    public void broadcast(int[] values, int root) {
        begin(Collective.BROADCAST).root(root).runOnArray(values, DataType.INT32);
    }

    @Override
    public void broadcast(byte[] values, int root) {
        begin(Collective.BROADCAST).root(root).runOnArray(values, DataType.INT8);
    }

    @Override
    public double allReduce(double value, ReduceOp op) {
        return Double.longBitsToDouble(allReduceBits(Double.doubleToRawLongBits(value), DataType.FLOAT64, op));
    }

    @Override
    public float allReduce(float value, ReduceOp op) {
        return Float.intBitsToFloat((int) allReduceBits(Float.floatToRawIntBits(value), DataType.FLOAT32, op));
    }

    @Override
    public long allReduce(long value, ReduceOp op) {
        return allReduceBits(value, DataType.INT64, op);
    }

    @Override
    public int allReduce(int value, ReduceOp op) {
        return (int) allReduceBits(value, DataType.INT32, op);
    }

    private long allReduceBits(long bits, DataType type, ReduceOp op) {
        return begin(Collective.ALL_REDUCE).op(op).runOnScalar(bits, type);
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
    public CollectiveGroup subgroup(int[] ranks, int tag) {
        return new DefaultCollectiveGroup(
                groupFactory()
                        .subgroup(
                                ArgumentBinder.notNull(ranks, "array of ranks").clone(), tag),
                timeoutNanos);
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

    /** Returns a template like this one for a duplicate of its group. */
    CollectiveGroup likeThis(Group duplicate) {
        return new DefaultCollectiveGroup(duplicate, timeoutNanos);
    }

    final GroupFactory groupFactory() {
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
