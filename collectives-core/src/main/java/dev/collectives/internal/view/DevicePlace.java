package dev.collectives.internal.view;

import dev.collectives.cuda.Cuda;
import dev.collectives.cuda.CudaException;
import dev.collectives.cuda.DeviceAllocation;
import dev.collectives.cuda.Gpu;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Says that a span is in device memory, and which stream's work a call on it waits for.
 *
 * @param allocation null only if the span is empty
 * @param address where the allocation was looked up. Memory that is mapped in pieces may have other ids elsewhere
 *
 */
public record DevicePlace(@Nullable DeviceAllocation allocation, long address, long stream) {
    /** Returns a span of device memory, or throws {@link CudaException} if the range is none. */
    public static ContiguousView span(long address, long bytes) {
        Cuda.require();
        DeviceAllocation allocation = bytes == 0
                ? null
                : DeviceAllocation.at(address)
                        .orElseThrow(() -> new CudaException(
                                "0x%x is no CUDA device memory: it is a host pointer, or has been freed"
                                        .formatted(address)));
        // An allocation may reserve more addresses than it has mapped.
        if (allocation != null
                && (bytes > allocation.base() + allocation.bytes() - address
                        || DeviceAllocation.at(address + bytes - 1).isEmpty())) {
            throw new CudaException(
                    "%d bytes from 0x%x reach past the end of their CUDA allocation, which has %d from there"
                            .formatted(bytes, address, allocation.base() + allocation.bytes() - address));
        }
        // The segment only carries the range. Its arena is closed, so a stray access throws and cannot crash.
        try (Arena arena = Arena.ofConfined()) {
            return new ContiguousView(
                    MemorySegment.ofAddress(address).reinterpret(bytes, arena, null),
                    new DevicePlace(allocation, address, Gpu.DEFAULT_STREAM));
        }
    }

    DevicePlace onStream(long other) {
        return new DevicePlace(allocation, address, other);
    }

    public boolean isOnSameGpuAs(DevicePlace other) {
        return allocation == null
                || other.allocation == null
                || allocation.gpu().equals(other.allocation.gpu());
    }

    /** Throws {@link CudaException} if the allocation has been freed, even if another now has its address. */
    public void requireAllocated() {
        if (allocation != null
                && DeviceAllocation.at(address)
                        .filter(now -> now.id() == allocation.id())
                        .isEmpty()) {
            throw new CudaException("The CUDA allocation at 0x%x has been freed".formatted(address));
        }
    }
}
