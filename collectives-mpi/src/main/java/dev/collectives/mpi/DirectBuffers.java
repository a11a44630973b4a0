package dev.collectives.mpi;

import java.lang.foreign.MemorySegment;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Allocates a program's direct buffers, and remembers them, since Java does not tell which one a slice is from. */
final class DirectBuffers {
    private static final NavigableMap<Long, Allocated> BY_ADDRESS = new TreeMap<>();
    private static final ReferenceQueue<ByteBuffer> COLLECTED = new ReferenceQueue<>();

    private static final class Allocated extends WeakReference<ByteBuffer> {
        final long address;

        Allocated(ByteBuffer buffer) {
            super(buffer, COLLECTED);
            address = MemorySegment.ofBuffer(buffer).address();
        }
    }

    private DirectBuffers() {}

    static ByteBuffer allocate(int capacity) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
        remember(new Allocated(buffer));
        return buffer;
    }

    /** Returns all of the buffer that holds a slice, or the slice if that buffer is not from here. */
    static synchronized MemorySegment around(MemorySegment slice) {
        Map.Entry<Long, Allocated> nearest = BY_ADDRESS.floorEntry(slice.address());
        ByteBuffer buffer = nearest == null || slice.isReadOnly()
                ? null
                : nearest.getValue().get();
        MemorySegment whole = buffer == null ? slice : Operands.memory(buffer);
        return slice.address() + slice.byteSize() <= whole.address() + whole.byteSize() ? whole : slice;
    }

    private static synchronized void remember(Allocated buffer) {
        while (COLLECTED.poll() instanceof Allocated gone) {
            BY_ADDRESS.remove(gone.address, gone);
        }
        BY_ADDRESS.put(buffer.address, buffer);
    }
}
