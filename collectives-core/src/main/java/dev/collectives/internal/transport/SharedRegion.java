package dev.collectives.internal.transport;

import dev.collectives.SharedBuffer;
import dev.collectives.internal.link.ucx.RegisteredMemory;
import dev.collectives.internal.view.Allocation;
import dev.collectives.ucx.UcxMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The memory of a {@link SharedBuffer}. */
final class SharedRegion implements Allocation, RegisteredMemory {
    final int slot;
    /** The memory as UCX allocated it. If that failed, this is null and the buffer is always copied. */
    final @Nullable UcxMemory memory;

    final MemorySegment segment;
    private final SharedBufferRegistry owner;
    private final Arena arena = Arena.ofShared();
    private int users;
    private long uses;

    /** Indexed by peer id. */
    private final List<AttachState> attachStates = new ArrayList<>();

    SharedRegion(SharedBufferRegistry owner, int slot, @Nullable UcxMemory memory, long bytes) {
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
        uses += Math.max(0, change);
        users += change;
    }

    @Override
    public @Nullable UcxMemory registration() {
        return memory;
    }

    /** Returns how many times the buffer has been a call's input or output. */
    long uses() {
        return uses;
    }

    AttachState attachState(int peerId) {
        while (attachStates.size() <= peerId) {
            attachStates.add(new AttachState(owner.zeroCopyFromUse));
        }
        return attachStates.get(peerId);
    }

    /** Returns the ids of the peers whose attach state matches. */
    IntStream peers(Predicate<AttachState> wanted) {
        return IntStream.range(0, attachStates.size()).filter(peer -> wanted.test(attachStates.get(peer)));
    }

    @Override
    public void close() {
        owner.close(this);
    }

    @Override
    public boolean isOpen() {
        return arena.scope().isAlive();
    }

    /** Ends the user's access to the memory. Throws if a call still uses it. */
    void invalidate() {
        if (users > 0) {
            throw new IllegalStateException("A call still uses this SharedBuffer. Await it first");
        }
        arena.close();
    }
}
