package dev.collectives.ucx;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** Receives heartbeats, which are active messages of one word. Unlike other active messages, they allocate nothing. */
final class HeartbeatMessages {
    static final int ID = 1;

    private static final MemorySegment ADDRESS_SPACE = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private final List<MemorySegment> words = new ArrayList<>();
    private LongConsumer handler = _ -> {};

    void listen(UcxWorker worker) {
        ActiveMessages.register(worker, ID, this::onMessage);
    }

    /** Returns memory that holds a word for as long as UCX may read it. A process sends only a few different words. */
    long addressOf(long word) {
        for (int i = 0; i < words.size(); i++) {
            if (words.get(i).get(ValueLayout.JAVA_LONG, 0) == word) {
                return words.get(i).address();
            }
        }
        words.add(Arena.ofAuto().allocateFrom(ValueLayout.JAVA_LONG, word));
        return words.getLast().address();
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
