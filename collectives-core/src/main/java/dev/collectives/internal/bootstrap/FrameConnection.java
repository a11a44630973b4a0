package dev.collectives.internal.bootstrap;

import dev.collectives.internal.net.ByteStream;
import dev.collectives.internal.net.Tls;
import dev.collectives.internal.wire.WireException;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A connected, non-blocking socket that carries frames, each of which is a 4-byte length and as many bytes. */
final class FrameConnection implements AutoCloseable {
    private static final int CHUNK_BYTES = 4096;

    private final ByteStream stream;
    private final SelectionKey key;
    private final Queue<ByteBuffer> unsent = new ArrayDeque<>();
    private final ByteBuffer header = ByteBuffer.allocate(Integer.BYTES);

    /** It grows as bytes arrive, so a false length costs no memory. */
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();

    FrameConnection(ByteStream stream, Selector selector) throws IOException {
        this.stream = stream;
        key = stream.channel().register(selector, SelectionKey.OP_READ);
    }

    SocketChannel channel() {
        return stream.channel();
    }

    /** Sets the object that the selector's key carries. */
    void attach(Object attachment) {
        key.attach(attachment);
    }

    /** Queues a frame without copying it. {@link #flush} writes it. */
    void send(byte[] frame) {
        unsent.add(ByteBuffer.allocate(Integer.BYTES).putInt(0, frame.length));
        unsent.add(ByteBuffer.wrap(frame));
        key.interestOpsOr(SelectionKey.OP_WRITE);
    }

    /** Queues the last frame, and stops reading. */
    void sendLast(byte[] frame) {
        key.interestOps(0);
        send(frame);
    }

    /** Writes what the socket will take, and returns whether that was all. */
    boolean flush() throws IOException {
        while (!unsent.isEmpty() && stream.write(unsent.element())) {
            unsent.remove();
        }
        // A frame that waits for the handshake of TLS needs input, not room.
        if (stream.isWriteBlocked()) {
            key.interestOpsOr(SelectionKey.OP_WRITE);
        } else {
            key.interestOpsAnd(~SelectionKey.OP_WRITE);
        }
        return unsent.isEmpty();
    }

    /**
     * Returns the next frame, or null if it is not yet complete.
     *
     * @throws EOFException if the peer has stopped sending
     * @throws WireException if the frame is longer than the limit
     */
    byte @Nullable [] poll(long maxBytes) throws IOException {
        boolean isEstablished = stream.handshake();
        // The handshake may have ended just now, and no more input comes for the frames that waited for it.
        if (stream.isWriteBlocked() || (isEstablished && !unsent.isEmpty())) {
            key.interestOpsOr(SelectionKey.OP_WRITE);
        }
        if (!isEstablished || (header.hasRemaining() && !fill(header))) {
            return null;
        }
        int length = header.getInt(0);
        if (length < 0 || length > maxBytes) {
            throw new WireException(
                    Tls.beginsWith(header.get(0))
                            ? "it uses TLS, and this rank does not"
                            : "it sent a frame that claims %d bytes, where the limit is %d"
                                    .formatted(Integer.toUnsignedLong(length), maxBytes));
        }
        while (body.size() < length) {
            ByteBuffer chunk = ByteBuffer.allocate(Math.min(CHUNK_BYTES, length - body.size()));
            boolean isFull = fill(chunk);
            body.write(chunk.array(), 0, chunk.position());
            if (!isFull) {
                return null;
            }
        }
        byte[] frame = body.toByteArray();
        header.clear();
        body.reset();
        return frame;
    }

    void shutdownOutput() throws IOException {
        channel().shutdownOutput();
    }

    private boolean fill(ByteBuffer buffer) throws IOException {
        stream.read(buffer);
        return !buffer.hasRemaining();
    }

    @Override
    public void close() {
        stream.close();
    }
}
