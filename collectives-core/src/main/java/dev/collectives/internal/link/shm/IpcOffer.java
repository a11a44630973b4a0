package dev.collectives.internal.link.shm;

import dev.collectives.cuda.CudaException;
import dev.collectives.cuda.DeviceAllocation;
import dev.collectives.cuda.Gpu;
import dev.collectives.internal.memory.CopyPipeline;
import dev.collectives.internal.view.AddressSpace;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Names device memory that a peer may copy from. The addresses are the owner's.
 *
 * @param id the allocation's buffer id, which unlike its base is never used again
 * @param address where the message starts
 */
public record IpcOffer(long id, long base, long bytes, long address, MemorySegment handle) {
    private static final int HANDLE = 4 * Long.BYTES;
    static final int BYTES = HANDLE + Gpu.IPC_HANDLE_BYTES;

    /** Returns null for an allocation that has no such handle, as one from a memory pool. */
    static @Nullable IpcOffer of(CopyPipeline.Run run) {
        DeviceAllocation allocation = run.allocation();
        MemorySegment handle = MemorySegment.ofArray(new byte[Gpu.IPC_HANDLE_BYTES]);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment exported = arena.allocate(Gpu.IPC_HANDLE_BYTES);
            allocation.gpu().export(allocation.base(), exported);
            return new IpcOffer(
                    allocation.id(), allocation.base(), allocation.bytes(), run.address(), handle.copyFrom(exported));
        } catch (CudaException e) {
            return null;
        }
    }

    /** The handle stays in the ring, so use it before the cell is consumed. */
    static IpcOffer read(long at) {
        return new IpcOffer(
                AddressSpace.get(at),
                AddressSpace.get(at + 8),
                AddressSpace.get(at + 16),
                AddressSpace.get(at + 24),
                AddressSpace.slice(at + HANDLE, Gpu.IPC_HANDLE_BYTES));
    }

    void write(long at) {
        AddressSpace.set(at, id);
        AddressSpace.set(at + 8, base);
        AddressSpace.set(at + 16, bytes);
        AddressSpace.set(at + 24, address);
        AddressSpace.slice(at + HANDLE, Gpu.IPC_HANDLE_BYTES).copyFrom(handle);
    }
}
