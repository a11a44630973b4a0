package dev.collectives.internal.engine.exec;

import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.memory.ScratchPool;
import org.jspecify.annotations.Nullable;

/** Native memory that a call borrows from the pool as it needs it. */
final class Scratch {
    final BoundMemory memory = new BoundMemory();
    private final ScratchPool pool;
    private ScratchPool.@Nullable Chunk chunk;

    Scratch(ScratchPool pool) {
        this.pool = pool;
    }

    /** Makes the memory at least this long. Its content is lost if it grows. */
    void require(long bytes) {
        if (bytes > memory.bytes()) {
            release();
            chunk = pool.borrow(bytes);
            memory.bindAddress(chunk.address(), chunk.bytes());
        }
    }

    long address() {
        return chunk == null ? 0 : chunk.address();
    }

    void release() {
        if (chunk != null) {
            pool.release(chunk);
            chunk = null;
            memory.unbind();
        }
    }
}
