package dev.collectives.internal.transport;

import dev.collectives.internal.view.Allocation;
import dev.collectives.ucx.UcxMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The memory of a {@link SharedBuffer}. */
final class Region implements Allocation {
    /** Peers that have been asked to attach it, that have not answered yet, and that have attached it. */
    final BitSet asked = new BitSet();

    final BitSet unanswered = new BitSet();
    final BitSet attached = new BitSet();

    final int slot;
    /** Null where there is no UCX to allocate it. */
    final @Nullable UcxMemory memory;

    final MemorySegment segment;
    private final SharedMemory owner;
    private final Arena arena = Arena.ofShared();
    private int users;

    Region(SharedMemory owner, int slot, @Nullable UcxMemory memory, long bytes) {
        this.owner = owner;
        this.slot = slot;
        this.memory = memory;
        segment = memory == null
                ? arena.allocate(bytes, 64)
                : MemorySegment.ofAddress(memory.address())
                        .reinterpret(bytes, arena, null)
                        .fill((byte) 0);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean belongsTo(Object world) {
        return owner == world;
    }

    @Override
    public void addUsers(int change) {
        users += change;
    }

    @Override
    public void close() {
        owner.close(this);
    }

    @Override
    public boolean isOpen() {
        return arena.scope().isAlive();
    }

    /** Ends the user's access. */
    void invalidate() {
        if (users > 0) {
            throw new IllegalStateException("A call still uses this SharedBuffer. Await it first");
        }
        arena.close();
    }
}
