package dev.collectives.mpi;

import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.memory.Buffers;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The collectives of an {@link Intercomm}. Its group has one side's ranks and then the other's, and each collective is one
 * exchange of blocks between the sides. A rank that gets a reduction's result computes it itself.
 */
abstract class InterCalls extends Comm {
    private final int firstRemote;
    private final int remoteSize;

    /** The items of a reduction's result that this rank gets, and the number of all. */
    private record Share(long first, long count, long total) {}

    InterCalls(@Nullable CollectiveTemplate both, int firstRemote, int remoteSize) {
        super(both);
        this.firstRemote = firstRemote;
        this.remoteSize = remoteSize;
    }

    @Override
    final int firstLocal() {
        return firstRemote == 0 ? remoteSize : 0;
    }

    @Override
    final int size() {
        return group().size() - remoteSize;
    }

    @Override
    final int firstPeer() {
        return firstRemote;
    }

    @Override
    final int peers() {
        group();
        return remoteSize;
    }

    /** Only the forms that this class does not override get here. */
    @Override
    final CollectiveTemplate intraGroup() {
        throw new Failure(MPI.ERR_COMM, "A call on an intercommunicator cannot work in place");
    }

    @Override
    Request startBarrier(Mode mode) throws MPIException {
        return start(_ -> calls(group(), mode).barrier());
    }

    @Override
    Request startBcast(Mode mode, Object buffer, int count, Datatype type, int root) throws MPIException {
        return fromRoot(
                mode, root, data -> toEach(data.in(buffer, count, type)), data -> data.out(buffer, count, type));
    }

    @Override
    Request startScatter(
            Mode mode,
            @Nullable Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int receiveCount,
            Datatype receiveType,
            int root)
            throws MPIException {
        return fromRoot(
                mode,
                root,
                data -> divided(data.in(send, (long) remoteSize * sendCount, sendType)),
                data -> data.out(receive, receiveCount, receiveType));
    }

    @Override
    Request startScatterv(
            Mode mode,
            @Nullable Object send,
            int @Nullable [] sendCounts,
            int @Nullable [] sendOffsets,
            Datatype sendType,
            Object receive,
            int receiveCount,
            Datatype receiveType,
            int root)
            throws MPIException {
        return fromRoot(
                mode,
                root,
                data -> data.in(send, remoteSize, sendCounts, sendOffsets, sendType),
                data -> data.out(receive, receiveCount, receiveType));
    }

    @Override
    Request startScatterv(Mode mode, Object receive, int count, Datatype type, int root) throws MPIException {
        return startScatterv(mode, null, null, null, type, receive, count, type, root);
    }

    @Override
    Request startGather(
            Mode mode,
            Object send,
            int sendCount,
            Datatype sendType,
            @Nullable Object receive,
            int receiveCount,
            Datatype receiveType,
            int root)
            throws MPIException {
        return toRoot(
                mode,
                root,
                data -> data.in(send, sendCount, sendType),
                data -> divided(data.out(receive, (long) remoteSize * receiveCount, receiveType)));
    }

    @Override
    Request startGatherv(
            Mode mode,
            Object send,
            int sendCount,
            Datatype sendType,
            @Nullable Object receive,
            int @Nullable [] receiveCounts,
            int @Nullable [] receiveOffsets,
            Datatype receiveType,
            int root)
            throws MPIException {
        return toRoot(
                mode,
                root,
                data -> data.in(send, sendCount, sendType),
                data -> data.out(receive, remoteSize, receiveCounts, receiveOffsets, receiveType));
    }

    @Override
    Request startGatherv(Mode mode, Object send, int count, Datatype type, int root) throws MPIException {
        return startGatherv(mode, send, count, type, null, null, null, type, root);
    }

    @Override
    Request startAllGather(
            Mode mode,
            Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int receiveCount,
            Datatype receiveType)
            throws MPIException {
        return start(data -> exchange(
                mode,
                toEach(data.in(send, sendCount, sendType)),
                divided(data.out(receive, (long) remoteSize * receiveCount, receiveType))));
    }

    @Override
    Request startAllGatherv(
            Mode mode,
            Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype receiveType)
            throws MPIException {
        return start(data -> exchange(
                mode,
                toEach(data.in(send, sendCount, sendType)),
                data.out(receive, remoteSize, receiveCounts, receiveOffsets, receiveType)));
    }

    @Override
    Request startAllToAll(
            Mode mode,
            Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int receiveCount,
            Datatype receiveType)
            throws MPIException {
        return start(data -> exchange(
                mode,
                divided(data.in(send, (long) remoteSize * sendCount, sendType)),
                divided(data.out(receive, (long) remoteSize * receiveCount, receiveType))));
    }

    /** The calls with counts for each rank, and with types for each, end here. */
    @Override
    final CollectiveRequest exchange(Mode mode, BlockBuffer in, BlockBuffer out) {
        return calls(group(), mode)
                .allToAllV(
                        in.buffer().as(DataType.INT8),
                        overBothSides(in),
                        out.buffer().as(DataType.INT8),
                        overBothSides(out));
    }

    @Override
    Request startReduce(Mode mode, Object send, @Nullable Object receive, int count, Datatype type, Op op, int root)
            throws MPIException {
        return toRoot(mode, root, data -> data.in(send, count, type, op), data -> {
            TypedBuffer result = data.out(receive, count, type, op);
            return reducedInto(
                    result, result.type(), result.count(), new Share(0, count, count), op.toReduceOp(type), data);
        });
    }

    @Override
    Request startAllReduce(Mode mode, Object send, Object receive, int count, Datatype type, Op op)
            throws MPIException {
        return startReducePart(mode, send, receive, () -> new Share(0, count, count), type, op);
    }

    @Override
    Request startReduceScatter(Mode mode, Object send, Object receive, int[] counts, Datatype type, Op op)
            throws MPIException {
        return startReducePart(
                mode,
                send,
                receive,
                () -> new Share(
                        total(Operands.first(rank(), counts)), counts[rank()], total(Operands.first(size(), counts))),
                type,
                op);
    }

    @Override
    Request startReduceScatterBlock(Mode mode, Object send, Object receive, int count, Datatype type, Op op)
            throws MPIException {
        return startReducePart(
                mode, send, receive, () -> new Share((long) rank() * count, count, (long) size() * count), type, op);
    }

    private Request startReducePart(
            Mode mode, Object send, Object receive, Supplier<Share> shares, Datatype type, Op op) throws MPIException {
        return start(data -> {
            Share share = shares.get();
            TypedBuffer own = data.in(send, share.total, type, op);
            return exchange(
                    mode,
                    toEach(own),
                    reducedInto(
                            data.out(receive, share.count, type, op),
                            own.type(),
                            own.count(),
                            share,
                            op.toReduceOp(type),
                            data));
        });
    }

    /** Returns room for a vector from each remote rank. Their share is combined when the call is done. */
    private BlockBuffer reducedInto(
            TypedBuffer result, DataType element, long elements, Share share, ReduceOp op, Operands data) {
        TypedBuffer all = Buffers.onHeap(element, elements * remoteSize);
        if (result.count() > 0) {
            long first = share.first * (elements / share.total);
            data.afterwards(() -> {
                Buffers.copy(all.slice((remoteSize - 1) * elements + first, result.count()), result);
                for (int rank = remoteSize - 2; rank >= 0; rank--) {
                    Buffers.reduce(all.slice(rank * elements + first, result.count()), result, op);
                }
            });
        }
        return divided(all);
    }

    private Request fromRoot(
            Mode mode, int root, Function<Operands, BlockBuffer> atRoot, Function<Operands, TypedBuffer> own)
            throws MPIException {
        return start(
                data -> exchange(mode, root == MPI.ROOT ? atRoot.apply(data) : nothing(), withRoot(root, data, own)));
    }

    private Request toRoot(
            Mode mode, int root, Function<Operands, TypedBuffer> own, Function<Operands, BlockBuffer> atRoot)
            throws MPIException {
        return start(
                data -> exchange(mode, withRoot(root, data, own), root == MPI.ROOT ? atRoot.apply(data) : nothing()));
    }

    /** The ranks on the root's side have no block of their own. */
    private BlockBuffer withRoot(int root, Operands data, Function<Operands, TypedBuffer> own) {
        if (root == MPI.ROOT || root == MPI.PROC_NULL) {
            return nothing();
        }
        TypedBuffer block = own.apply(data);
        long[] counts = new long[remoteSize];
        counts[Failure.requireRank(root, remoteSize, MPI.ERR_ROOT, "root")] = block.count();
        return new BlockBuffer(block, Layout.of(counts));
    }

    private BlockBuffer nothing() {
        return toEach(TypedBuffer.of(new byte[0]));
    }

    private BlockBuffer toEach(TypedBuffer block) {
        return new BlockBuffer(block, Layout.of(forEachRemote(block.count()), new long[remoteSize]));
    }

    private BlockBuffer divided(TypedBuffer all) {
        return new BlockBuffer(all, Layout.of(forEachRemote(all.count() / remoteSize)));
    }

    private long[] forEachRemote(long count) {
        return LongStream.generate(() -> count).limit(remoteSize).toArray();
    }

    /** Returns the layout in bytes, with empty blocks for the ranks of this side. */
    private Layout overBothSides(BlockBuffer blocks) {
        if (blocks.layout().size() != remoteSize) {
            throw new Failure(MPI.ERR_ARG, "Each of the " + remoteSize + " remote ranks needs a count and an offset");
        }
        long[] counts = new long[group().size()];
        long[] offsets = new long[counts.length];
        for (int rank = 0; rank < remoteSize; rank++) {
            counts[firstRemote + rank] =
                    blocks.layout().count(rank) * blocks.buffer().type().byteSize();
            offsets[firstRemote + rank] =
                    blocks.layout().offset(rank) * blocks.buffer().type().byteSize();
        }
        return Layout.of(counts, offsets);
    }
}
