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
        startBcast(buffer, count, type, root).waitFor();
    }

    public Request iBcast(Buffer buffer, int count, Datatype type, int root) throws MPIException {
        return startBcast(buffer, count, type, root);
    }

    private Request startBcast(Object buffer, int count, Datatype type, int root) throws MPIException {
        return start(data ->
                async().broadcast(rank() == root ? data.in(buffer, count, type) : data.out(buffer, count, type), root));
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
        startGather(send, sendCount, sendType, receive, receiveCount, receiveType, root)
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
        return startGather(send, sendCount, sendType, receive, receiveCount, receiveType, root);
    }

    private Request startGather(
            Object send,
            int sendCount,
            Datatype sendType,
            @Nullable Object receive,
            int receiveCount,
            Datatype receiveType,
            int root)
            throws MPIException {
        return start(data -> async().gather(
                        data.in(send, sendCount, sendType),
                        rank() == root ? data.out(receive, (long) size() * receiveCount, receiveType) : null,
                        root));
    }

    /** Works in place. The root's buffer holds all blocks, and another rank's buffer holds its own. */
    public void gather(Object buffer, int count, Datatype type, int root) throws MPIException {
        startGather(buffer, count, type, root).waitFor();
    }

    public Request iGather(Buffer buffer, int count, Datatype type, int root) throws MPIException {
        return startGather(buffer, count, type, root);
    }

    private Request startGather(Object buffer, int count, Datatype type, int root) throws MPIException {
        return start(data -> {
            if (rank() != root) {
                return async().gather(data.in(buffer, count, type), null, root);
            }
            TypedBuffer all = data.out(buffer, (long) size() * count, type);
            return async().gather(ownBlock(all), all, root);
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
        startGatherv(send, sendCount, sendType, receive, receiveCounts, receiveOffsets, receiveType, root)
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
        return startGatherv(send, sendCount, sendType, receive, receiveCounts, receiveOffsets, receiveType, root);
    }

    private Request startGatherv(
            Object send,
            int sendCount,
            Datatype sendType,
            @Nullable Object receive,
            int @Nullable [] receiveCounts,
            int @Nullable [] receiveOffsets,
            Datatype receiveType,
            int root)
            throws MPIException {
        return rank() != root
                ? startGatherv(send, sendCount, sendType, root)
                : start(data -> {
                    TypedBuffer own = data.in(send, sendCount, sendType);
                    BlockBuffer all = data.out(receive, size(), receiveCounts, receiveOffsets, receiveType)
                            .disjointFrom(own);
                    return async().gatherV(own, all.buffer(), all.layout(), root);
                });
    }

    /** Works in place. Only the root calls this form. */
    public void gatherv(Object buffer, int[] counts, int[] offsets, Datatype type, int root) throws MPIException {
        startGatherv(buffer, counts, offsets, type, root).waitFor();
    }

    public Request iGatherv(Buffer buffer, int[] counts, int[] offsets, Datatype type, int root) throws MPIException {
        return startGatherv(buffer, counts, offsets, type, root);
    }

    private Request startGatherv(Object buffer, int[] counts, int[] offsets, Datatype type, int root)
            throws MPIException {
        return start(data -> {
            BlockBuffer all = data.out(buffer, size(), counts, offsets, type);
            return async().gatherV(ownBlock(all), all.buffer(), all.layout(), root);
        });
    }

    /** Only ranks other than the root call this form. */
    public void gatherv(Object send, int sendCount, Datatype sendType, int root) throws MPIException {
        startGatherv(send, sendCount, sendType, root).waitFor();
    }

    public Request iGatherv(Buffer send, int sendCount, Datatype sendType, int root) throws MPIException {
        return startGatherv(send, sendCount, sendType, root);
    }

    private Request startGatherv(Object send, int sendCount, Datatype sendType, int root) throws MPIException {
        return start(data -> async().gatherV(data.in(send, sendCount, sendType), null, null, root));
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
        startScatter(send, sendCount, sendType, receive, receiveCount, receiveType, root)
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
        return startScatter(send, sendCount, sendType, receive, receiveCount, receiveType, root);
    }

    private Request startScatter(
            @Nullable Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int receiveCount,
            Datatype receiveType,
            int root)
            throws MPIException {
        return start(data -> async().scatter(
                        rank() == root ? data.in(send, (long) size() * sendCount, sendType) : null,
                        data.out(receive, receiveCount, receiveType),
                        root));
    }

    /** Works in place. The root's buffer holds all blocks, and another rank's buffer receives its own. */
    public void scatter(Object buffer, int count, Datatype type, int root) throws MPIException {
        startScatter(buffer, count, type, root).waitFor();
    }

    public Request iScatter(Buffer buffer, int count, Datatype type, int root) throws MPIException {
        return startScatter(buffer, count, type, root);
    }

    private Request startScatter(Object buffer, int count, Datatype type, int root) throws MPIException {
        return start(data -> {
            if (rank() != root) {
                return async().scatter(null, data.out(buffer, count, type), root);
            }
            TypedBuffer all = data.in(buffer, (long) size() * count, type);
            return async().scatter(all, ownBlock(all), root);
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
        startScatterv(send, sendCounts, sendOffsets, sendType, receive, receiveCount, receiveType, root)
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
        return startScatterv(send, sendCounts, sendOffsets, sendType, receive, receiveCount, receiveType, root);
    }

    private Request startScatterv(
            @Nullable Object send,
            int @Nullable [] sendCounts,
            int @Nullable [] sendOffsets,
            Datatype sendType,
            Object receive,
            int receiveCount,
            Datatype receiveType,
            int root)
            throws MPIException {
        return rank() != root
                ? startScatterv(receive, receiveCount, receiveType, root)
                : start(data -> {
                    TypedBuffer own = data.out(receive, receiveCount, receiveType);
                    BlockBuffer all = data.in(send, size(), sendCounts, sendOffsets, sendType)
                            .disjointFrom(own);
                    return async().scatterV(all.buffer(), all.layout(), own, root);
                });
    }

    /** Works in place. Only the root calls this form. */
    public void scatterv(Object buffer, int[] counts, int[] offsets, Datatype type, int root) throws MPIException {
        startScatterv(buffer, counts, offsets, type, root).waitFor();
    }

    public Request iScatterv(Buffer buffer, int[] counts, int[] offsets, Datatype type, int root) throws MPIException {
        return startScatterv(buffer, counts, offsets, type, root);
    }

    private Request startScatterv(Object buffer, int[] counts, int[] offsets, Datatype type, int root)
            throws MPIException {
        return start(data -> {
            BlockBuffer all = data.in(buffer, size(), counts, offsets, type);
            return async().scatterV(all.buffer(), all.layout(), ownBlock(all), root);
        });
    }

    /** Only ranks other than the root call this form. */
    public void scatterv(Object receive, int receiveCount, Datatype receiveType, int root) throws MPIException {
        startScatterv(receive, receiveCount, receiveType, root).waitFor();
    }

    public Request iScatterv(Buffer receive, int receiveCount, Datatype receiveType, int root) throws MPIException {
        return startScatterv(receive, receiveCount, receiveType, root);
    }

    private Request startScatterv(Object receive, int receiveCount, Datatype receiveType, int root)
            throws MPIException {
        return start(data -> async().scatterV(null, null, data.out(receive, receiveCount, receiveType), root));
    }
}
