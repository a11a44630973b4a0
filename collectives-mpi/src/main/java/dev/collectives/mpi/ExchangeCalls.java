package dev.collectives.mpi;

import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** The calls of a {@link Comm} in which every rank sends and receives. */
abstract class ExchangeCalls extends RootedCalls {
    ExchangeCalls(@Nullable CollectiveTemplate group) {
        super(group);
    }

    public void barrier() throws MPIException {
        startBarrier(Mode.BLOCKING).waitFor();
    }

    public Request iBarrier() throws MPIException {
        return startBarrier(Mode.ASYNC);
    }

    Request startBarrier(Mode mode) throws MPIException {
        return start(_ -> calls(mode).barrier());
    }

    public void allGather(
            Object send, int sendCount, Datatype sendType, Object receive, int receiveCount, Datatype receiveType)
            throws MPIException {
        startAllGather(Mode.BLOCKING, send, sendCount, sendType, receive, receiveCount, receiveType)
                .waitFor();
    }

    public Request iAllGather(
            Buffer send, int sendCount, Datatype sendType, Buffer receive, int receiveCount, Datatype receiveType)
            throws MPIException {
        return startAllGather(Mode.ASYNC, send, sendCount, sendType, receive, receiveCount, receiveType);
    }

    Request startAllGather(
            Mode mode,
            Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int receiveCount,
            Datatype receiveType)
            throws MPIException {
        return start(data -> calls(mode)
                .allGather(
                        data.in(send, sendCount, sendType),
                        data.out(receive, (long) size() * receiveCount, receiveType)));
    }

    /** Works in place. */
    public void allGather(Object buffer, int count, Datatype type) throws MPIException {
        startAllGather(Mode.BLOCKING, buffer, count, type).waitFor();
    }

    public Request iAllGather(Buffer buffer, int count, Datatype type) throws MPIException {
        return startAllGather(Mode.ASYNC, buffer, count, type);
    }

    Request startAllGather(Mode mode, Object buffer, int count, Datatype type) throws MPIException {
        return start(data -> {
            TypedBuffer all = data.out(buffer, (long) size() * count, type);
            return calls(mode).allGather(ownBlock(all), all);
        });
    }

    public void allGatherv(
            Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype receiveType)
            throws MPIException {
        startAllGatherv(Mode.BLOCKING, send, sendCount, sendType, receive, receiveCounts, receiveOffsets, receiveType)
                .waitFor();
    }

    public Request iAllGatherv(
            Buffer send,
            int sendCount,
            Datatype sendType,
            Buffer receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype receiveType)
            throws MPIException {
        return startAllGatherv(
                Mode.ASYNC, send, sendCount, sendType, receive, receiveCounts, receiveOffsets, receiveType);
    }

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
        return start(data -> {
            TypedBuffer in = data.in(send, sendCount, sendType);
            BlockBuffer out = data.out(receive, size(), receiveCounts, receiveOffsets, receiveType)
                    .disjointFrom(in);
            return calls(mode).allGatherV(in, out.buffer(), out.layout());
        });
    }

    /** Works in place. */
    public void allGatherv(Object buffer, int[] counts, int[] offsets, Datatype type) throws MPIException {
        startAllGatherv(Mode.BLOCKING, buffer, counts, offsets, type).waitFor();
    }

    public Request iAllGatherv(Buffer buffer, int[] counts, int[] offsets, Datatype type) throws MPIException {
        return startAllGatherv(Mode.ASYNC, buffer, counts, offsets, type);
    }

    Request startAllGatherv(Mode mode, Object buffer, int[] counts, int[] offsets, Datatype type) throws MPIException {
        return start(data -> {
            BlockBuffer all = data.out(buffer, size(), counts, offsets, type);
            return calls(mode).allGatherV(ownBlock(all), all.buffer(), all.layout());
        });
    }

    public void allToAll(
            Object send, int sendCount, Datatype sendType, Object receive, int receiveCount, Datatype receiveType)
            throws MPIException {
        startAllToAll(Mode.BLOCKING, send, sendCount, sendType, receive, receiveCount, receiveType)
                .waitFor();
    }

    public Request iAllToAll(
            Buffer send, int sendCount, Datatype sendType, Buffer receive, int receiveCount, Datatype receiveType)
            throws MPIException {
        return startAllToAll(Mode.ASYNC, send, sendCount, sendType, receive, receiveCount, receiveType);
    }

    Request startAllToAll(
            Mode mode,
            Object send,
            int sendCount,
            Datatype sendType,
            Object receive,
            int receiveCount,
            Datatype receiveType)
            throws MPIException {
        return start(data -> calls(mode)
                .allToAll(
                        data.in(send, (long) size() * sendCount, sendType),
                        data.out(receive, (long) size() * receiveCount, receiveType)));
    }

    public void allToAllv(
            Object send,
            int[] sendCounts,
            int[] sendOffsets,
            Datatype sendType,
            Object receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype receiveType)
            throws MPIException {
        startAllToAllv(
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

    public Request iAllToAllv(
            Buffer send,
            int[] sendCounts,
            int[] sendOffsets,
            Datatype sendType,
            Buffer receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype receiveType)
            throws MPIException {
        return startAllToAllv(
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

    Request startAllToAllv(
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
            BlockBuffer whole = data.in(send, peers(), sendCounts, sendOffsets, sendType);
            BlockBuffer out = data.out(receive, peers(), receiveCounts, receiveOffsets, receiveType)
                    .disjointFrom(whole.buffer());
            BlockBuffer in = whole.disjointFrom(out.buffer());
            return exchange(mode, in, out);
        });
    }

    /** Takes offsets in bytes, because each block has its own type. */
    public void allToAllw(
            Object send,
            int[] sendCounts,
            int[] sendOffsets,
            Datatype[] sendTypes,
            Object receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype[] receiveTypes)
            throws MPIException {
        startAllToAllw(
                        Mode.BLOCKING,
                        send,
                        sendCounts,
                        sendOffsets,
                        sendTypes,
                        receive,
                        receiveCounts,
                        receiveOffsets,
                        receiveTypes)
                .waitFor();
    }

    public Request iAllToAllw(
            Buffer send,
            int[] sendCounts,
            int[] sendOffsets,
            Datatype[] sendTypes,
            Buffer receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype[] receiveTypes)
            throws MPIException {
        return startAllToAllw(
                Mode.ASYNC,
                send,
                sendCounts,
                sendOffsets,
                sendTypes,
                receive,
                receiveCounts,
                receiveOffsets,
                receiveTypes);
    }

    Request startAllToAllw(
            Mode mode,
            Object send,
            int[] sendCounts,
            int[] sendOffsets,
            Datatype[] sendTypes,
            Object receive,
            int[] receiveCounts,
            int[] receiveOffsets,
            Datatype[] receiveTypes)
            throws MPIException {
        return start(data -> {
            BlockBuffer in =
                    MixedTypeBlocks.of(Operands.readable(send), peers(), sendCounts, sendOffsets, sendTypes, false);
            BlockBuffer out = MixedTypeBlocks.of(
                    data.writable(receive), peers(), receiveCounts, receiveOffsets, receiveTypes, true);
            return exchange(mode, in, out);
        });
    }

    CollectiveRequest exchange(Mode mode, BlockBuffer in, BlockBuffer out) {
        return calls(mode).allToAllV(in.buffer(), in.layout(), out.buffer(), out.layout());
    }
}
