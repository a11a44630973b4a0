package dev.collectives.internal.tooling;

import dev.collectives.DataType;
import dev.collectives.TypedBuffer;
import dev.collectives.cuda.Cuda;
import dev.collectives.cuda.Gpu;
import java.lang.foreign.MemorySegment;

/** Device memory for benchmarks and checks, with a copy of it in page-locked host memory. */
public final class DeviceBuffer implements AutoCloseable {
    private final Gpu gpu;
    private final long bytes;
    private final long address;
    private final MemorySegment host;

    /** Allocates on one of the GPUs, which the ranks of a host take in turn. */
    public DeviceBuffer(int rank, long bytes) {
        this.bytes = bytes;
        gpu = Gpu.of(rank % Cuda.devices().size());
        // CUDA refuses an allocation of no bytes.
        address = gpu.allocate(Math.max(1, bytes));
        host = gpu.allocatePageLocked(Math.max(1, bytes));
    }

    /** Throws a {@code CollectiveException} that says why, unless this process can use a GPU. */
    public static void requireGpu() {
        TypedBuffer.ofDevice(0, DataType.INT8, 0);
    }

    public TypedBuffer onDevice(DataType type) {
        return TypedBuffer.ofDevice(address, type, bytes / type.byteSize());
    }

    public MemorySegment onHost() {
        return host.asSlice(0, bytes);
    }

    /** Queues a copy of the host memory on the default stream, and does not wait for it. */
    public void queueUpload() {
        gpu.upload(host.address(), address, bytes, Gpu.DEFAULT_STREAM);
    }

    public void upload() {
        queueUpload();
        gpu.synchronize(Gpu.DEFAULT_STREAM);
    }

    public void download() {
        gpu.download(address, host.address(), bytes, Gpu.DEFAULT_STREAM);
        gpu.synchronize(Gpu.DEFAULT_STREAM);
    }

    @Override
    public void close() {
        gpu.synchronize(Gpu.DEFAULT_STREAM);
        gpu.free(address);
        gpu.freePageLocked(host);
    }
}
