package dev.collectives.ucx;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.LongConsumer;

/** Receives heartbeats, which are active messages of one word. Unlike other active messages, they allocate nothing. */
final class HeartbeatMessages {
    static final int ID = 1;

    private static final MemorySegment ADDRESS_SPACE = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private LongConsumer handler = _ -> {};

    void listen(long workerHandle, Arena lifetime) {
        ActiveMessages.register(workerHandle, ID, lifetime, this::onMessage);
    }

    void handleWith(LongConsumer handler) {
        this.handler = handler;
    }

    private void onMessage(long data, long length) {
        if (length == Long.BYTES) {
            handler.accept(ADDRESS_SPACE.get(ValueLayout.JAVA_LONG_UNALIGNED, data));
        }
    }
}
