package dev.collectives.internal.link.socket;

import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.Sender;
import dev.collectives.internal.link.StagingSender;
import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.wire.WireException;

/**
 * The sending end of a stream. A transfer finishes only when the socket has taken all of it, so the peer never waits for
 * this rank to make progress again.
 */
final class StreamWriter extends StreamEnd implements Sender, StagingSender {
    private final ProtocolSelector<StreamWriter> selector;

    /** Whether the current transfer has a frame. An empty one needs one too. */
    private boolean started;

    /** The number that the connection has given this stream's latest frame. */
    private long latest;

    StreamWriter(
            SocketConnection connection, int stream, TrafficCounters traffic, ProtocolSelector<StreamWriter> selector) {
        super(connection, stream, traffic);
        this.selector = selector;
    }

    @Override
    public boolean push(Transfer transfer) {
        return selector.progress(this, transfer);
    }

    @Override
    public boolean stage(Transfer transfer, int fragmentBytes) {
        boolean due = (!started || transfer.remaining() > 0) && connection.hasSent(latest);
        boolean sent = due && send(transfer, (int) transfer.fragmentLength(transfer.remaining(), fragmentBytes));
        return reap(transfer) || sent;
    }

    @Override
    public boolean reap(Transfer transfer) {
        boolean finished = started && transfer.remaining() == 0 && connection.hasSent(latest);
        if (finished) {
            started = false;
            transfer.finish();
        }
        return finished;
    }

    private boolean send(Transfer transfer, int bytes) {
        if (window < charge(bytes)) {
            connection.receive();
        }
        if (window < charge(bytes) || connection.isClosed()) {
            return false;
        }
        Frame frame = connection.pool.take(bytes);
        try {
            if (bytes > 0) {
                transfer.copyTo(frame.payloadAddress(), bytes);
            }
        } catch (RuntimeException | Error e) {
            connection.pool.release(frame);
            throw e;
        }
        started = true;
        window -= charge(bytes);
        traffic.countSent(LinkKind.SOCKET, transfer.stages() == null ? Protocol.STAGED : Protocol.PIPELINE, bytes);
        latest = connection.send(frame.toSend(Frame.DATA, stream, transfer.signature()));
        return true;
    }

    void credit(long bytes) {
        if (bytes <= 0 || bytes > WINDOW_BYTES - window) {
            throw new WireException("it returned more of a window than was in use");
        }
        window += bytes;
    }

    @Override
    public void close() {
        connection.writers.remove(this);
    }
}
