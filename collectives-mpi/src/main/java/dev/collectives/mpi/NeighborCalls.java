package dev.collectives.mpi;

import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** The calls of a {@link Comm} that follow the edges of its grid or graph. */
abstract class NeighborCalls extends ExchangeCalls {
    NeighborCalls(@Nullable CollectiveTemplate group) {
        super(group);
    }

    public void neighborAllGather(
            Object send, int sendCount, Datatype sendType, Object receive, int receiveCount, Datatype receiveType)
            throws MPIException {
        startNeighborAllGather(Mode.BLOCKING, send, sendCount, sendType, receive, receiveCount, receiveType)
                .waitFor();
    }

    public Request iNeighborAllGather(
            Buffer send, int sendCount, Datatype sendType, Buffer receive, int receiveCount, Datatype receiveType)
            throws MPIException {
        return startNeighborAllGather(Mode.ASYNC, send, sendCount, sendType, receive, receiveCount, receiveType);
    }

    private Request startNeighborAllGather(
            Mode mode,
            Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int receiveCount,
            Datatype receiveType)
            throws MPIException {
        return start(data -> neighborCalls(mode)
                .neighborAllGather(
                        data.in(send, sendCount, sendType),
                        data.out(receive, (long) sources() * receiveCount, receiveType)));
    }

    public void neighborAllGatherv(
            Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype receiveType)
            throws MPIException {
        startNeighborAllGatherv(
                        Mode.BLOCKING, send, sendCount, sendType, receive, receiveCounts, receiveOffsets, receiveType)
                .waitFor();
    }

    public Request iNeighborAllGatherv(
            Buffer send,
            int sendCount,
            Datatype sendType,
            Buffer receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype receiveType)
            throws MPIException {
        return startNeighborAllGatherv(
                Mode.ASYNC, send, sendCount, sendType, receive, receiveCounts, receiveOffsets, receiveType);
    }

    private Request startNeighborAllGatherv(
            Mode mode,
            Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype receiveType)
            throws MPIException {
        return start(data -> {
            TypedBuffer in = data.in(send, sendCount, sendType);
            BlockBuffer out = data.out(receive, sources(), receiveCounts, receiveOffsets, receiveType)
                    .disjointFrom(in);
            return neighborCalls(mode).neighborAllGatherV(in, out.buffer(), out.layout());
        });
    }

    public void neighborAllToAll(
            Object send, int sendCount, Datatype sendType, Object receive, int receiveCount, Datatype receiveType)
            throws MPIException {
        startNeighborAllToAll(Mode.BLOCKING, send, sendCount, sendType, receive, receiveCount, receiveType)
                .waitFor();
    }

    public Request iNeighborAllToAll(
            Buffer send, int sendCount, Datatype sendType, Buffer receive, int receiveCount, Datatype receiveType)
            throws MPIException {
        return startNeighborAllToAll(Mode.ASYNC, send, sendCount, sendType, receive, receiveCount, receiveType);
    }

    private Request startNeighborAllToAll(
            Mode mode,
            Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int receiveCount,
            Datatype receiveType)
            throws MPIException {
        return start(data -> neighborCalls(mode)
                .neighborAllToAll(
                        data.in(send, (long) destinations() * sendCount, sendType),
                        data.out(receive, (long) sources() * receiveCount, receiveType)));
    }

    public void neighborAllToAllv(
            Object send,
            int[] sendCounts,
            int[] sendOffsets,
            Datatype sendType,
            Object receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype receiveType)
            throws MPIException {
        startNeighborAllToAllv(
                        Mode.BLOCKING,
                        send,
                        sendCounts,
                        sendOffsets,
                        sendType,
                        receive,
                        receiveCounts,
                        receiveOffsets,
                        receiveType)
                .waitFor();
    }

    public Request iNeighborAllToAllv(
            Buffer send,
            int[] sendCounts,
            int[] sendOffsets,
            Datatype sendType,
            Buffer receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype receiveType)
            throws MPIException {
        return startNeighborAllToAllv(
                Mode.ASYNC,
                send,
                sendCounts,
                sendOffsets,
                sendType,
                receive,
                receiveCounts,
                receiveOffsets,
                receiveType);
    }

    private Request startNeighborAllToAllv(
            Mode mode,
            Object send,
            int[] sendCounts,
            int[] sendOffsets,
            Datatype sendType,
            Object receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype receiveType)
            throws MPIException {
        return start(data -> {
            BlockBuffer whole = data.in(send, destinations(), sendCounts, sendOffsets, sendType);
            BlockBuffer out = data.out(receive, sources(), receiveCounts, receiveOffsets, receiveType)
                    .disjointFrom(whole.buffer());
            BlockBuffer in = whole.disjointFrom(out.buffer());
            return neighborCalls(mode)
                    .neighborAllToAllV(
                            in.buffer(), in.layout(),
                            out.buffer(), out.layout());
        });
    }

    private int sources() {
        return grid().sources().length;
    }

    private int destinations() {
        return grid().destinations().length;
    }
}
