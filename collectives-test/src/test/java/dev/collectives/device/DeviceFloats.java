package dev.collectives.device;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.collectives.DataType;
import dev.collectives.TypedBuffer;
import dev.collectives.cuda.Gpu;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/** Floats on a device, with a stream of their own, as an application would hold them. */
final class DeviceFloats implements AutoCloseable {
    final long address;
    final long stream;
    final TypedBuffer buffer;

    private final Gpu gpu;
    private final MemorySegment host;

    /** The upload of the values stays queued on the stream. */
    DeviceFloats(int rank, float[] values) {
        long bytes = (long) values.length * Float.BYTES;
        gpu = Gpu.of(rank % 2);
        address = gpu.allocate(bytes);
        stream = gpu.newStream();
        host = gpu.allocatePageLocked(bytes).copyFrom(MemorySegment.ofArray(values));
        gpu.upload(host.address(), address, bytes, stream);
        buffer = TypedBuffer.ofDevice(address, DataType.FLOAT32, values.length).onStream(stream);
    }

    static float[] random(long seed, int length) {
        SplittableRandom random = new SplittableRandom(seed);
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = (float) random.nextGaussian();
        }
        return values;
    }

    float[] read() {
        gpu.download(address, host.address(), host.byteSize(), stream);
        gpu.synchronize(stream);
        return host.toArray(JAVA_FLOAT);
    }

    /** The stand-in refuses this while a copy of the library's still uses the memory. */
    @Override
    public void close() {
        CudaStandIn.hold(stream, false);
        gpu.synchronize(stream);
        gpu.free(address);
        gpu.freePageLocked(host);
    }
}
