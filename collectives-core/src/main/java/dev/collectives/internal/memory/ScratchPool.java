package dev.collectives.internal.memory;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;

/** Lends native memory to calls, and keeps a bounded amount for reuse. It is not thread-safe. */
public final class ScratchPool implements AutoCloseable {
    private static final long MOST_KEPT = 64L << 20;
    private static final long SMALLEST = 4096;

    private final List<Chunk> free = new ArrayList<>();
    private long kept;
    private long lent;

    /** A borrowed piece of memory. */
    public record Chunk(Arena arena, long address, long bytes) {}

    @SuppressWarnings("MustBeClosedChecker") // A chunk's arena closes when the pool drops it.
    public Chunk borrow(long bytes) {
        long size = bytes > MOST_KEPT ? bytes : Long.highestOneBit(Math.max(SMALLEST, bytes) * 2 - 1);
        for (int i = free.size() - 1; i >= 0; i--) {
            if (free.get(i).bytes == size) {
                kept -= size;
                lent += size;
                return free.remove(i);
            }
        }
        Arena arena = Arena.ofShared();
        Chunk chunk = new Chunk(arena, arena.allocate(size, 64).address(), size);
        lent += size;
        return chunk;
    }

    public void giveBack(Chunk chunk) {
        lent -= chunk.bytes;
        kept += chunk.bytes;
        // A chunk that is too large to keep goes to the front, so that it is freed before the others.
        free.add(chunk.bytes > MOST_KEPT ? 0 : free.size(), chunk);
        shrinkTo(MOST_KEPT);
    }

    /** Returns the bytes that are allocated, whether borrowed or pooled. */
    public long bytes() {
        return kept + lent;
    }

    @Override
    public void close() {
        shrinkTo(0);
    }

    private void shrinkTo(long bytes) {
        while (kept > bytes) {
            Chunk oldest = free.removeFirst();
            kept -= oldest.bytes;
            oldest.arena.close();
        }
    }
}
