package dev.collectives.internal.link.socket;

import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.Receiver;
import dev.collectives.internal.link.SignatureMismatch;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.wire.WireException;

/** The receiving end of a stream. What has arrived can be taken even after the connection has closed. */
final class StreamReader extends StreamEnd implements Receiver {
    /** A credit costs a system call at both ends, so it waits until this much has been taken. */
    private static final int BYTES_PER_CREDIT = WINDOW_BYTES / 2;

    private final int peerId;
    private final FrameQueue frames = new FrameQueue();

    /** How many bytes of the oldest frame have been delivered. */
    private int delivered;

    private long takenSinceCredit;

    StreamReader(SocketConnection connection, int stream, LinkPeer peer) {
        super(connection, stream, peer.traffic());
        peerId = peer.id();
    }

    /** It reads the socket itself, which saves asking a selector first. */
    @Override
    public boolean pull(Transfer transfer) {
        boolean arriving = frames.peek() == null && connection.receive() && connection.isInsideFrame();
        Frame frame = frames.peek();
        if (frame == null) {
            return arriving;
        }
        if (frame.word != transfer.signature()) {
            throw new SignatureMismatch(peerId, transfer, frame.word);
        }
        if (frame.length - delivered > transfer.remaining()) {
            throw new LinkFailure(peerId, "it sent more than its transfer has");
        }
        int bytes = (int) Math.min(frame.length - delivered, transfer.writable());
        if (bytes > 0) {
            transfer.deliver(BoundMemory.BY_ADDRESS, frame.payloadAddress() + delivered, bytes);
        }
        delivered += bytes;
        traffic.countReceived(LinkKind.SOCKET, bytes);
        if (delivered < frame.length) {
            return bytes > 0;
        }
        delivered = 0;
        takenSinceCredit += charge(frame.length);
        frames.releaseFirst(connection.pool);
        if (transfer.remaining() == 0) {
            transfer.finish();
        }
        if (takenSinceCredit >= BYTES_PER_CREDIT) {
            connection.send(connection.pool.take(0).toSend(Frame.CREDIT, stream, takenSinceCredit));
            window += takenSinceCredit;
            takenSinceCredit = 0;
        }
        return true;
    }

    void arrived(Frame frame) {
        if (charge(frame.length) > window) {
            throw new WireException("it sent more than its window allows");
        }
        window -= charge(frame.length);
        frames.add(frame);
    }

    @Override
    public void close() {
        connection.readers.remove(this);
        frames.releaseAll(connection.pool);
    }
}
