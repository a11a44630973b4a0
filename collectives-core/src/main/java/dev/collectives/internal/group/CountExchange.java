package dev.collectives.internal.group;

import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.Received;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.wire.Feature;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Runs calls whose receivers do not know the lengths. It exchanges the counts first, and then receives the data into a
 * new array.
 */
public final class CountExchange {
    private final Group group;
    private final long timeoutNanos;
    private final int rank;
    private final int size;

    public CountExchange(Group group, long timeoutNanos) {
        this.group = group;
        this.timeoutNanos = timeoutNanos;
        rank = group.members().rank();
        size = group.members().size();
    }

    Received allGather(String name, TypedBuffer in) {
        return allGather(name, in, UnaryOperator.identity());
    }

    Received allGatherObjects(String name, TypedBuffer in) {
        return allGather(name, in, this::checkObjectLengths);
    }

    private Received allGather(String name, TypedBuffer in, UnaryOperator<long[]> checked) {
        ArgumentBinder.requireUsable(ArgumentBinder.notNull(in, "input"), false, true);
        return group.exclusively(() -> {
            long[] counts = new long[size];
            exchangeCounts(Collective.ALL_GATHER, name, withType(in, in.count()), counts, 0);
            return receive(
                    () -> begin(Collective.ALL_GATHER_V, name),
                    in,
                    receivedType(in, in.count(), counts),
                    checked.apply(TypedCounts.counts(counts)));
        });
    }

    Received allToAll(TypedBuffer in, Layout inLayout) {
        ArgumentBinder.requireUsable(ArgumentBinder.notNull(in, "input"), false, true);
        ArgumentBinder.requireFits(inLayout, in, size, "input");
        return group.exclusively(() -> {
            long[] counts = new long[size];
            exchangeCounts(Collective.ALL_TO_ALL, "allToAllV", withType(in, countsOf(inLayout)), counts, 0);
            return receive(
                    () -> begin(Collective.ALL_TO_ALL_V, "allToAllV").inLayout(inLayout),
                    in,
                    receivedType(in, inLayout.extent(), counts),
                    TypedCounts.counts(counts));
        });
    }

    /** Gathers at the root. The other ranks get only empty blocks. */
    Received gather(String name, TypedBuffer in, int root) {
        return group.exclusively(() -> {
            long[] counts = new long[size];
            exchangeCounts(Collective.GATHER, name, new long[] {in.count()}, counts, root);
            return receive(
                    () -> begin(Collective.GATHER_V, name).root(root), in, in.type(), checkObjectLengths(counts));
        });
    }

    /** Returns the root's bytes. Those of other ranks are ignored. */
    public byte[] broadcast(String name, byte[] bytes, int root) {
        return group.exclusively(() -> {
            long[] count = {bytes.length};
            exchangeCounts(Collective.BROADCAST, name, count, count, root);
            byte[] result = rank == root ? bytes : newObjectBuffer(count);
            TypedBuffer data = TypedBuffer.of(result);
            begin(Collective.BROADCAST, name).root(root).run(data, data);
            return result;
        });
    }

    /** Returns this rank's block of the root's bytes. The bytes and layouts of other ranks are ignored. */
    byte[] scatter(String name, byte[] bytes, Layout layout, int root) {
        return group.exclusively(() -> {
            long[] count = new long[1];
            exchangeCounts(Collective.SCATTER, name, countsOf(layout), count, root);
            byte[] result = newObjectBuffer(count);
            TypedBuffer in = TypedBuffer.of(bytes);
            TypedBuffer out = TypedBuffer.of(result);
            begin(Collective.SCATTER_V, name).inLayout(layout).root(root).run(in, out);
            return result;
        });
    }

    private void exchangeCounts(Collective collective, String name, long[] sent, long[] received, int root) {
        TypedBuffer in = TypedBuffer.of(sent);
        TypedBuffer out = TypedBuffer.of(received);
        begin(collective, "the counts of " + name).root(root).run(in, out);
    }

    /** Nothing that can throw may come between this and the call's run. */
    private BlockingCall begin(Collective collective, String name) {
        return group.begin(collective, timeoutNanos).named(name);
    }

    private long[] withType(TypedBuffer in, long... counts) {
        return group.arguments().allMembersHave(Feature.UNTYPED_EMPTY_BLOCKS)
                ? TypedCounts.of(counts, in.type())
                : counts;
    }

    /** A rank that sends nothing takes the type of those that send to it. */
    private static DataType receivedType(TypedBuffer in, long sentExtent, long[] typedCounts) {
        return sentExtent > 0 ? in.type() : TypedCounts.type(typedCounts).orElse(in.type());
    }

    private Received receive(Supplier<BlockingCall> call, TypedBuffer in, DataType type, long[] counts) {
        Layout layout = Layout.of(counts);
        TypedBuffer out = group.callOrAbort(() -> Buffers.onHeap(type, layout.extent()));
        call.get().outLayout(layout).run(in, out);
        return new Received(layout, out);
    }

    /** Checks lengths against this rank's limit on objects, because a sender's limit may be higher. */
    private long[] checkObjectLengths(long[] counts) {
        return group.callOrAbort(() -> {
            Arrays.stream(counts).forEach(group.settings().limits()::requireFit);
            return counts;
        });
    }

    private byte[] newObjectBuffer(long[] count) {
        int length = (int) checkObjectLengths(count)[0];
        return group.callOrAbort(() -> new byte[length]);
    }

    private static long[] countsOf(Layout layout) {
        return IntStream.range(0, layout.size()).mapToLong(layout::count).toArray();
    }
}
