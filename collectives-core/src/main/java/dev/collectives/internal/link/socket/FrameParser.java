package dev.collectives.internal.link.socket;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.net.Sockets;
import dev.collectives.internal.wire.WireException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the bytes of a connection into frames. Short frames pass through a buffer, so that one read takes many. The rest
 * of a long one is read straight into its own memory. After a full heap, the next call goes on where this one stopped.
 */
final class FrameParser {
    private static final int BUFFER_BYTES = 4096;

    /** Takes the frames. Each method may throw {@link WireException}. */
    interface Listener {
        /** The listener must release the frame, unless it throws. */
        void data(int stream, Frame frame);

        void credit(int stream, long bytes);

        void message(byte[] message);

        void heartbeat(long word);
    }

    private final Listener listener;
    private final FramePool pool;
    private final int maxFragmentBytes;
    private final Frame memory;

    /** Its remaining bytes have been read, but not parsed. */
    private final ByteBuffer unparsed;

    /** What is missing of the current frame's payload, or null between frames. */
    private @Nullable ByteBuffer payload;

    private @Nullable Frame fragment;
    private int stream;

    FrameParser(Listener listener, FramePool pool, int maxFragmentBytes) {
        this.listener = listener;
        this.pool = pool;
        this.maxFragmentBytes = maxFragmentBytes;
        memory = pool.take(BUFFER_BYTES);
        unparsed = memory.buffer.limit(0);
    }

    /** Returns the buffer into which the connection's next bytes go. Call {@link #filled} afterwards, whatever happens. */
    ByteBuffer target() {
        return readsStraight() ? requireNonNull(payload) : unparsed.compact();
    }

    /** Takes what has been written to the {@link #target}. */
    @SuppressWarnings("ReferenceEquality")
    void filled(ByteBuffer target) {
        if (target == unparsed) {
            unparsed.flip();
        }
    }

    /** Hands every complete frame to the listener. Throws {@link WireException} if the bytes are no frames. */
    void parse() {
        while (payload != null || unparsed.remaining() >= Frame.HEADER_BYTES) {
            if (payload == null) {
                parseHeader();
                continue;
            }
            Sockets.move(unparsed, payload);
            if (payload.hasRemaining()) {
                return;
            }
            if (fragment == null) {
                listener.message(payload.array());
            } else {
                listener.data(stream, fragment);
            }
            fragment = null;
            payload = null;
        }
    }

    boolean isInsideFrame() {
        return payload != null;
    }

    void close() {
        pool.release(memory);
        if (fragment != null) {
            pool.release(fragment);
        }
    }

    private boolean readsStraight() {
        return fragment != null && !unparsed.hasRemaining() && fragment.buffer.remaining() >= BUFFER_BYTES;
    }

    private void parseHeader() {
        int at = unparsed.position();
        int kind = Frame.kindOf(unparsed.getInt(at));
        int length = Frame.lengthOf(unparsed.getInt(at));
        long word = unparsed.getLong(at + 8);
        stream = unparsed.getInt(at + 4);
        if (kind < Frame.DATA || kind > Frame.HEARTBEAT) {
            throw new WireException("it sent a frame of the unknown kind " + kind);
        }
        int limit = kind == Frame.DATA ? maxFragmentBytes : kind == Frame.MESSAGE ? Frame.MAX_PAYLOAD_BYTES : 0;
        if (length > limit) {
            throw new WireException(
                    "it sent a frame that claims %d bytes, where the limit is %d".formatted(length, limit));
        }
        switch (kind) {
            case Frame.DATA -> {
                fragment = pool.take(length);
                fragment.word = word;
                payload = fragment.toReceive();
            }
            case Frame.MESSAGE -> payload = ByteBuffer.allocate(length);
            case Frame.CREDIT -> listener.credit(stream, word);
            default -> listener.heartbeat(word);
        }
        unparsed.position(at + Frame.HEADER_BYTES);
    }
}
