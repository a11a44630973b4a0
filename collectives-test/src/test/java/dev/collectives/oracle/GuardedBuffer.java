package dev.collectives.oracle;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.tooling.DeviceBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** A buffer in one kind of memory, between guard bytes. The test reads and writes its fields without the library. */
final class GuardedBuffer {
    enum Kind {
        ARRAY,
        MISALIGNED_BYTES,
        NATIVE,
        CONFINED,
        SHARED,
        SWAPPED_HEAP,
        SWAPPED_DIRECT,
        STRIDED,
        CONCATENATED,
        DEVICE,
        STRIDED_DEVICE,
        CONCATENATED_DEVICE;

        boolean isOnDevice() {
            return compareTo(DEVICE) >= 0;
        }
    }

    /** The value of every byte that nothing has written. */
    private static final byte BLANK = 0x5A;

    private static final int GUARD = 16;

    final TypedBuffer buffer;
    private final ReferenceArithmetic element;
    private final MemorySegment memory;
    private final ByteOrder order;

    /** Null for host memory. Otherwise {@link #memory} is its copy on the host. */
    private final DeviceBuffer device;

    /** Maps an element's index to its byte offset in the memory. */
    private final LongUnaryOperator offset;

    GuardedBuffer(
            Kind kind,
            ReferenceArithmetic element,
            int count,
            CollectiveTemplate collectives,
            Arena confined,
            List<SharedBuffer> toClose) {
        this.element = element;
        DataType type = element.type;
        long size = type.byteSize();
        long bytes = count * size;
        int room = (int) (2 * (bytes + 3 * size) + 2 * GUARD + 7) & -8;
        boolean swapped = kind == Kind.SWAPPED_HEAP || kind == Kind.SWAPPED_DIRECT;
        order = swapped == ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN)
                ? ByteOrder.BIG_ENDIAN
                : ByteOrder.LITTLE_ENDIAN;
        device = kind.isOnDevice() ? new DeviceBuffer(collectives.rank(), room) : null;
        TypedBuffer all = switch (kind) {
            case DEVICE, STRIDED_DEVICE, CONCATENATED_DEVICE -> device.onDevice(DataType.INT8);
            case ARRAY, STRIDED ->
                element.width == 8
                        ? TypedBuffer.of(new double[room / 8])
                        : element.width == 4 ? TypedBuffer.of(new int[room / 4]) : TypedBuffer.of(new short[room / 2]);
            case MISALIGNED_BYTES ->
                TypedBuffer.of(new byte[room + 1]).as(DataType.INT8).slice(1, room);
            case NATIVE -> TypedBuffer.of(Arena.ofAuto().allocate(room, 8), DataType.INT8);
            case CONFINED -> TypedBuffer.of(confined.allocate(room, 8), DataType.INT8);
            case SHARED, CONCATENATED -> {
                toClose.add(collectives.allocate(DataType.INT8, room));
                yield toClose.getLast();
            }
            case SWAPPED_HEAP -> TypedBuffer.of(ByteBuffer.allocate(room).order(order), DataType.INT8);
            case SWAPPED_DIRECT ->
                TypedBuffer.of(ByteBuffer.allocateDirect(room).order(order), DataType.INT8);
        };
        memory = (device == null ? all.segment() : device.onHost()).fill(BLANK);
        if (device != null) {
            device.upload();
        }
        TypedBuffer inside =
                all.as(DataType.INT8).slice(GUARD, 2 * (bytes + 3 * size)).as(type);
        int head = count / 3;
        buffer = switch (kind) {
            case STRIDED, STRIDED_DEVICE ->
                inside.strided((count + 2) / 3, 3, 5).slice(0, count);
            case CONCATENATED, CONCATENATED_DEVICE ->
                TypedBuffer.concat(inside.slice(count, head), inside.slice(0, 0), inside.slice(0, count - head));
            default -> inside.slice(0, count);
        };
        offset = switch (kind) {
            case STRIDED, STRIDED_DEVICE -> i -> GUARD + (i / 3 * 5 + i % 3) * size;
            case CONCATENATED, CONCATENATED_DEVICE -> i -> GUARD + (i < head ? count + i : i - head) * size;
            default -> i -> GUARD + i * size;
        };
    }

    /**
     * Returns a copy of all the memory, including gaps and guards. Elements are read and written in the copy, which is
     * much faster.
     */
    byte[] snapshot() {
        return downloaded().toArray(JAVA_BYTE);
    }

    void restore(byte[] image) {
        memory.copyFrom(MemorySegment.ofArray(image));
        if (device != null) {
            // It is still queued when the call is made, which must wait for it.
            device.queueUpload();
        }
    }

    void close() {
        if (device != null) {
            device.close();
        }
    }

    private MemorySegment downloaded() {
        if (device != null) {
            device.download();
        }
        return memory;
    }

    void write(byte[] image, long index, long[] value) {
        int start = (int) offset.applyAsLong(index);
        for (int field = 0; field < element.fields; field++) {
            for (int i = 0; i < element.width; i++) {
                image[start + byteOf(field, i)] = (byte) (value[field] >> (8 * i));
            }
        }
    }

    long[] read(byte[] image, long index) {
        int start = (int) offset.applyAsLong(index);
        long[] value = new long[element.fields];
        for (int field = 0; field < element.fields; field++) {
            for (int i = 0; i < element.width; i++) {
                value[field] |= Byte.toUnsignedLong(image[start + byteOf(field, i)]) << (8 * i);
            }
        }
        return value;
    }

    long firstDifferenceFrom(byte[] image) {
        return downloaded().mismatch(MemorySegment.ofArray(image));
    }

    private int byteOf(int field, int significance) {
        return field * element.width
                + (order.equals(ByteOrder.LITTLE_ENDIAN) ? significance : element.width - 1 - significance);
    }
}
