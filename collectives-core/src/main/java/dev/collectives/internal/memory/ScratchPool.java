package dev.collectives.internal.memory;

import dev.collectives.internal.view.AddressSpace;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;

/** Lends native memory to calls, and keeps a bounded amount for reuse. It is not thread-safe. */
public final class ScratchPool implements AutoCloseable {
    private static final long MAX_POOLED_BYTES = 64L << 20;
    private static final long MIN_CHUNK_BYTES = 4096;

    private final ArrayList<Chunk> free = new ArrayList<>(1);
    private int chunks;
    private long pooledBytes;
    private long borrowedBytes;

    /** A borrowed piece of memory. */
    public record Chunk(Arena arena, MemorySegment memory, long address, long bytes) {}

    @SuppressWarnings("MustBeClosedChecker") // A chunk's arena closes when the pool drops it.
    public Chunk borrow(long bytes) {
        long size = bytes > MAX_POOLED_BYTES ? bytes : Long.highestOneBit(Math.max(MIN_CHUNK_BYTES, bytes) * 2 - 1);
        for (int i = free.size() - 1; i >= 0; i--) {
            if (free.get(i).bytes == size) {
                pooledBytes -= size;
                borrowedBytes += size;
                return free.remove(i);
            }
        }
        // Releasing a chunk then needs nothing from the heap, which may be full.
        free.ensureCapacity(chunks + 1);
        Arena arena = Arena.ofShared();
        MemorySegment memory = arena.allocate(size, 64);
        Chunk chunk = new Chunk(arena, memory, AddressSpace.addressOf(memory), size);
        chunks++;
        borrowedBytes += size;
        return chunk;
    }

    public void release(Chunk chunk) {
        borrowedBytes -= chunk.bytes;
        pooledBytes += chunk.bytes;
        // A chunk that is too large to keep goes to the front, so that it is freed before the others.
        free.add(chunk.bytes > MAX_POOLED_BYTES ? 0 : free.size(), chunk);
        shrinkTo(MAX_POOLED_BYTES);
    }

    /** Returns the bytes that are allocated, whether borrowed or pooled. */
    public long bytes() {
        return pooledBytes + borrowedBytes;
    }

    @Override
    public void close() {
        shrinkTo(0);
    }

    private void shrinkTo(long bytes) {
        while (pooledBytes > bytes) {
            Chunk oldest = free.removeFirst();
            chunks--;
            pooledBytes -= oldest.bytes;
            oldest.arena.close();
        }
    }
}
