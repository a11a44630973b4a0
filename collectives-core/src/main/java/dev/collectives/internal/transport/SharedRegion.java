package dev.collectives.internal.transport;

import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.internal.link.ucx.RegisteredMemory;
import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.memory.LeakDetector;
import dev.collectives.internal.view.Allocation;
import dev.collectives.ucx.UcxMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner.Cleanable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The memory of a {@link SharedBuffer}. */
public final class SharedRegion implements Allocation, RegisteredMemory {
    /** Zeroing goes in steps, because the JVM cannot pause a thread in the middle of one. */
    private static final long ZEROED_AT_ONCE = 4 << 20;

    final int slot;
    /** The memory as UCX allocated it. If that failed, this is null and the buffer is always copied. */
    final @Nullable UcxMemory memory;

    final long bytes;
    private final SharedBufferRegistry owner;
    private final Arena arena = Arena.ofShared();
    private int users;
    private long uses;
    private volatile Cleanable leakReport = () -> {};

    private final List<AttachState> attachStates = new ArrayList<>();

    private final long address;

    SharedRegion(SharedBufferRegistry owner, int slot, @Nullable UcxMemory memory, long bytes) {
        this.owner = owner;
        this.slot = slot;
        this.memory = memory;
        this.bytes = bytes;
        address = memory == null ? 0 : memory.address();
    }

    /** Zeroes the memory, and hands it to the user. It runs without the engine's lock. */
    public SharedBuffer toBuffer(DataType type) {
        try {
            SharedBuffer buffer = Buffers.shared(type, memory == null ? arena.allocate(bytes, 64) : zeroed(), this);
            leakReport = LeakDetector.track(buffer, "A SharedBuffer of " + bytes + " bytes", this::isOpen);
            return buffer;
        } catch (Throwable thrown) {
            close();
            throw thrown;
        }
    }

    private MemorySegment zeroed() {
        MemorySegment segment = MemorySegment.ofAddress(address).reinterpret(bytes, arena, null);
        for (long from = 0; from < bytes; from += ZEROED_AT_ONCE) {
            segment.asSlice(from, Math.min(ZEROED_AT_ONCE, bytes - from)).fill((byte) 0);
        }
        return segment;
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
        for (int i = 0; i < attachStates.size(); i++) {
            if (attachStates.get(i).peerId == peerId) {
                return attachStates.get(i);
            }
        }
        attachStates.add(new AttachState(peerId, owner.zeroCopyFromUse));
        return attachStates.getLast();
    }

    void forgetPeers() {
        attachStates.clear();
    }

    void forget(int peerId) {
        attachStates.removeIf(state -> state.peerId == peerId);
    }

    /** Returns the ids of the peers whose attach state matches. */
    IntStream peers(Predicate<AttachState> wanted) {
        return attachStates.stream().filter(wanted).mapToInt(state -> state.peerId);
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
        leakReport.clean();
    }
}
