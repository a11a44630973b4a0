package dev.collectives.mpi;

import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** The calls of a {@link Comm} that move data to or from a root. */
abstract class RootedCalls extends MessageCalls {
    RootedCalls(@Nullable CollectiveTemplate group) {
        super(group);
    }

    public void bcast(Object buffer, int count, Datatype type, int root) throws MPIException {
        startBcast(Mode.BLOCKING, buffer, count, type, root).waitFor();
    }

    public Request iBcast(Buffer buffer, int count, Datatype type, int root) throws MPIException {
        return startBcast(Mode.ASYNC, buffer, count, type, root);
    }

    Request startBcast(Mode mode, Object buffer, int count, Datatype type, int root) throws MPIException {
        return start(
                root,
                data -> calls(mode)
                        .broadcast(
                                rank() == root ? data.in(buffer, count, type) : data.out(buffer, count, type), root));
    }

    public void gather(
            Object send,
            int sendCount,
            Datatype sendType,
            @Nullable Object receive,
            int receiveCount,
            Datatype receiveType,
            int root)
            throws MPIException {
        startGather(Mode.BLOCKING, send, sendCount, sendType, receive, receiveCount, receiveType, root)
                .waitFor();
    }

    public Request iGather(
            Buffer send,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer receive,
            int receiveCount,
            Datatype receiveType,
            int root)
            throws MPIException {
        return startGather(Mode.ASYNC, send, sendCount, sendType, receive, receiveCount, receiveType, root);
    }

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
        return start(
                root,
                data -> calls(mode)
                        .gather(
                                data.in(send, sendCount, sendType),
                                rank() == root ? data.out(receive, (long) size() * receiveCount, receiveType) : null,
                                root));
    }

    /** Works in place. The root's buffer holds all blocks, and another rank's buffer holds its own. */
    public void gather(Object buffer, int count, Datatype type, int root) throws MPIException {
        startGather(Mode.BLOCKING, buffer, count, type, root).waitFor();
    }

    public Request iGather(Buffer buffer, int count, Datatype type, int root) throws MPIException {
        return startGather(Mode.ASYNC, buffer, count, type, root);
    }

    Request startGather(Mode mode, Object buffer, int count, Datatype type, int root) throws MPIException {
        return start(root, data -> {
            if (rank() != root) {
                return calls(mode).gather(data.in(buffer, count, type), null, root);
            }
            TypedBuffer all = data.out(buffer, (long) size() * count, type);
            return calls(mode).gather(ownBlock(all), all, root);
        });
    }

    public void gatherv(
            Object send,
            int sendCount,
            Datatype sendType,
            @Nullable Object receive,
            int @Nullable [] receiveCounts,
            int @Nullable [] receiveOffsets,
            Datatype receiveType,
            int root)
            throws MPIException {
        startGatherv(
                        Mode.BLOCKING,
                        send,
                        sendCount,
                        sendType,
                        receive,
                        receiveCounts,
                        receiveOffsets,
                        receiveType,
                        root)
                .waitFor();
    }

    public Request iGatherv(
            Buffer send,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer receive,
            int @Nullable [] receiveCounts,
            int @Nullable [] receiveOffsets,
            Datatype receiveType,
            int root)
            throws MPIException {
        return startGatherv(
                Mode.ASYNC, send, sendCount, sendType, receive, receiveCounts, receiveOffsets, receiveType, root);
    }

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
        return checked(this::rank) != root
                ? startGatherv(mode, send, sendCount, sendType, root)
                : start(root, data -> {
                    TypedBuffer own = data.in(send, sendCount, sendType);
                    BlockBuffer all = data.out(receive, size(), receiveCounts, receiveOffsets, receiveType)
                            .disjointFrom(own);
                    return calls(mode).gatherV(own, all.buffer(), all.layout(), root);
                });
    }

    /** Works in place. Only the root calls this form. */
    public void gatherv(Object buffer, int[] counts, int[] offsets, Datatype type, int root) throws MPIException {
        startGatherv(Mode.BLOCKING, buffer, counts, offsets, type, root).waitFor();
    }

    public Request iGatherv(Buffer buffer, int[] counts, int[] offsets, Datatype type, int root) throws MPIException {
        return startGatherv(Mode.ASYNC, buffer, counts, offsets, type, root);
    }

    Request startGatherv(Mode mode, Object buffer, int[] counts, int[] offsets, Datatype type, int root)
            throws MPIException {
        return start(root, data -> {
            BlockBuffer all = data.out(buffer, size(), counts, offsets, type);
            return calls(mode).gatherV(ownBlock(all), all.buffer(), all.layout(), root);
        });
    }

    /** Only ranks other than the root call this form. */
    public void gatherv(Object send, int sendCount, Datatype sendType, int root) throws MPIException {
        startGatherv(Mode.BLOCKING, send, sendCount, sendType, root).waitFor();
    }

    public Request iGatherv(Buffer send, int sendCount, Datatype sendType, int root) throws MPIException {
        return startGatherv(Mode.ASYNC, send, sendCount, sendType, root);
    }

    Request startGatherv(Mode mode, Object send, int sendCount, Datatype sendType, int root) throws MPIException {
        return start(root, data -> calls(mode).gatherV(data.in(send, sendCount, sendType), null, null, root));
    }

    public void scatter(
            @Nullable Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int receiveCount,
            Datatype receiveType,
            int root)
            throws MPIException {
        startScatter(Mode.BLOCKING, send, sendCount, sendType, receive, receiveCount, receiveType, root)
                .waitFor();
    }

    public Request iScatter(
            @Nullable Buffer send,
            int sendCount,
            Datatype sendType,
            Buffer receive,
            int receiveCount,
            Datatype receiveType,
            int root)
            throws MPIException {
        return startScatter(Mode.ASYNC, send, sendCount, sendType, receive, receiveCount, receiveType, root);
    }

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
        return start(
                root,
                data -> calls(mode)
                        .scatter(
                                rank() == root ? data.in(send, (long) size() * sendCount, sendType) : null,
                                data.out(receive, receiveCount, receiveType),
                                root));
    }

    /** Works in place. The root's buffer holds all blocks, and another rank's buffer receives its own. */
    public void scatter(Object buffer, int count, Datatype type, int root) throws MPIException {
        startScatter(Mode.BLOCKING, buffer, count, type, root).waitFor();
    }

    public Request iScatter(Buffer buffer, int count, Datatype type, int root) throws MPIException {
        return startScatter(Mode.ASYNC, buffer, count, type, root);
    }

    Request startScatter(Mode mode, Object buffer, int count, Datatype type, int root) throws MPIException {
        return start(root, data -> {
            if (rank() != root) {
                return calls(mode).scatter(null, data.out(buffer, count, type), root);
            }
            TypedBuffer all = data.in(buffer, (long) size() * count, type);
            return calls(mode).scatter(all, ownBlock(all), root);
        });
    }

    public void scatterv(
            @Nullable Object send,
            int @Nullable [] sendCounts,
            int @Nullable [] sendOffsets,
            Datatype sendType,
            Object receive,
            int receiveCount,
            Datatype receiveType,
            int root)
            throws MPIException {
        startScatterv(Mode.BLOCKING, send, sendCounts, sendOffsets, sendType, receive, receiveCount, receiveType, root)
                .waitFor();
    }

    public Request iScatterv(
            @Nullable Buffer send,
            int @Nullable [] sendCounts,
            int @Nullable [] sendOffsets,
            Datatype sendType,
            Buffer receive,
            int receiveCount,
            Datatype receiveType,
            int root)
            throws MPIException {
        return startScatterv(
                Mode.ASYNC, send, sendCounts, sendOffsets, sendType, receive, receiveCount, receiveType, root);
    }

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
        return checked(this::rank) != root
                ? startScatterv(mode, receive, receiveCount, receiveType, root)
                : start(root, data -> {
                    TypedBuffer own = data.out(receive, receiveCount, receiveType);
                    BlockBuffer all = data.in(send, size(), sendCounts, sendOffsets, sendType)
                            .disjointFrom(own);
                    return calls(mode).scatterV(all.buffer(), all.layout(), own, root);
                });
    }

    /** Works in place. Only the root calls this form. */
    public void scatterv(Object buffer, int[] counts, int[] offsets, Datatype type, int root) throws MPIException {
        startScatterv(Mode.BLOCKING, buffer, counts, offsets, type, root).waitFor();
    }

    public Request iScatterv(Buffer buffer, int[] counts, int[] offsets, Datatype type, int root) throws MPIException {
        return startScatterv(Mode.ASYNC, buffer, counts, offsets, type, root);
    }

    Request startScatterv(Mode mode, Object buffer, int[] counts, int[] offsets, Datatype type, int root)
            throws MPIException {
        return start(root, data -> {
            BlockBuffer all = data.in(buffer, size(), counts, offsets, type);
            return calls(mode).scatterV(all.buffer(), all.layout(), ownBlock(all), root);
        });
    }

    /** Only ranks other than the root call this form. */
    public void scatterv(Object receive, int receiveCount, Datatype receiveType, int root) throws MPIException {
        startScatterv(Mode.BLOCKING, receive, receiveCount, receiveType, root).waitFor();
    }

    public Request iScatterv(Buffer receive, int receiveCount, Datatype receiveType, int root) throws MPIException {
        return startScatterv(Mode.ASYNC, receive, receiveCount, receiveType, root);
    }

    Request startScatterv(Mode mode, Object receive, int receiveCount, Datatype receiveType, int root)
            throws MPIException {
        return start(
                root, data -> calls(mode).scatterV(null, null, data.out(receive, receiveCount, receiveType), root));
    }
}
