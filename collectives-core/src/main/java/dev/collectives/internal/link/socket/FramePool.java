package dev.collectives.internal.link.socket;

import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/** Lends frames, whose sizes are powers of two. It keeps all that come back. The streams' windows bound their number. */
final class FramePool implements AutoCloseable {
    private static final int SMALLEST_CLASS = 8;

    private final Arena arena = Arena.ofShared();

    /** The frame that came back last is lent first, because it is still in the cache. */
    private final @Nullable Frame[] free = new Frame[Integer.SIZE];

    private long bytes;

    Frame take(int payloadBytes) {
        int sizeClass = Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(payloadBytes, 1 << SMALLEST_CLASS) - 1);
        Frame frame = free[sizeClass];
        if (frame == null) {
            long size = Frame.PAYLOAD_OFFSET + (1L << sizeClass);
            frame = new Frame(arena.allocate(size, Frame.PAYLOAD_OFFSET), sizeClass);
            bytes += size;
        }
        free[sizeClass] = frame.next;
        frame.next = null;
        frame.length = payloadBytes;
        return frame;
    }

    void release(Frame frame) {
        frame.next = free[frame.sizeClass];
        free[frame.sizeClass] = frame;
    }

    /** Returns the bytes that are allocated, whether lent or not. */
    long bytes() {
        return bytes;
    }

    @Override
    public void close() {
        if (arena.scope().isAlive()) {
            arena.close();
        }
    }
}
