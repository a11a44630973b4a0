package dev.collectives.app.timing;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.CollectiveTemplate;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.tooling.DeviceBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Where a benchmark's buffer is allocated. Each kind has its own fill loop, so that the JIT can vectorise it. */
public enum BufferLocation {
    HEAP,
    NATIVE,
    SHARED,
    DEVICE;

    private static final int PAGE = 4096;

    /**
     * A buffer with the functions that fill it and free it.
     *
     * @param device the device memory of which the buffer is the copy on the host, if any
     */
    record FillableBuffer(
            TypedBuffer buffer,
            IntConsumer filler,
            Runnable release,
            @Nullable DeviceBuffer device) implements AutoCloseable {
        FillableBuffer(TypedBuffer buffer, IntConsumer filler, Runnable release) {
            this(buffer, filler, release, null);
        }

        /** Returns the memory that a call takes. */
        TypedBuffer operand() {
            return device == null ? buffer : device.onDevice(buffer.type());
        }

        void fill(int value) {
            filler.accept(value);
            upload();
        }

        void upload() {
            if (device != null) {
                device.upload();
            }
        }

        void download() {
            if (device != null) {
                device.download();
            }
        }

        @Override
        public void close() {
            release.run();
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // Closing the result closes the arena.
    FillableBuffer allocate(CollectiveTemplate world, ElementType element, int count) {
        return switch (this) {
            case HEAP -> onHeap(element, count);
            case NATIVE -> {
                Arena arena = Arena.ofConfined();
                yield offHeap(
                        TypedBuffer.of(arena.allocate(count * element.type.byteSize(), PAGE), element.type),
                        element,
                        arena::close);
            }
            case SHARED -> {
                SharedBuffer buffer = world.allocate(element.type, count);
                yield offHeap(buffer, element, buffer::close);
            }
            case DEVICE -> {
                DeviceBuffer device = new DeviceBuffer(world.rank(), count * element.type.byteSize());
                FillableBuffer host = offHeap(TypedBuffer.of(device.onHost(), element.type), element, device::close);
                yield new FillableBuffer(host.buffer, host.filler, host.release, device);
            }
        };
    }

    private static FillableBuffer onHeap(ElementType element, int count) {
        return switch (element) {
            case DOUBLE -> {
                double[] array = new double[count];
                yield new FillableBuffer(TypedBuffer.of(array), value -> Arrays.fill(array, value), () -> {});
            }
            case FLOAT -> {
                float[] array = new float[count];
                yield new FillableBuffer(TypedBuffer.of(array), value -> Arrays.fill(array, (float) value), () -> {});
            }
            case LONG -> {
                long[] array = new long[count];
                yield new FillableBuffer(TypedBuffer.of(array), value -> Arrays.fill(array, value), () -> {});
            }
        };
    }

    private static FillableBuffer offHeap(TypedBuffer buffer, ElementType element, Runnable release) {
        MemorySegment segment = buffer.segment();
        int words = (int) (segment.byteSize() / Long.BYTES);
        return new FillableBuffer(buffer, value -> fill(segment, words, element.pattern(value)), release);
    }

    private static void fill(MemorySegment segment, int words, long pattern) {
        for (int i = 0; i < words; i++) {
            segment.setAtIndex(JAVA_LONG, i, pattern);
        }
    }
}
