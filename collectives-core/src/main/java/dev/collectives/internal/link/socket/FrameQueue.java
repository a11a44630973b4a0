package dev.collectives.internal.link.socket;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A queue that links the frames themselves, so that it works in a full heap. */
final class FrameQueue {
    private @Nullable Frame first;
    private @Nullable Frame last;

    @Nullable
    Frame peek() {
        return first;
    }

    void add(Frame frame) {
        if (first == null) {
            first = frame;
        } else {
            requireNonNull(last).next = frame;
        }
        last = frame;
    }

    void releaseFirst(FramePool pool) {
        Frame frame = requireNonNull(first);
        first = frame.next;
        pool.release(frame);
    }

    void releaseAll(FramePool pool) {
        while (first != null) {
            releaseFirst(pool);
        }
    }
}
