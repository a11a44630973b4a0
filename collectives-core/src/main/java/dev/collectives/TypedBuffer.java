package dev.collectives;

import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.view.BaseKind;
import dev.collectives.internal.view.BufferAccess;
import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.CompositeView;
import dev.collectives.internal.view.ContiguousView;
import dev.collectives.internal.view.DevicePlace;
import dev.collectives.internal.view.StridedView;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * Elements of one type in an array, a memory segment or a byte buffer. It is a view and never copies, so make it once
 * and pass it to many calls. Offsets and counts are in elements.
 */
public sealed class TypedBuffer permits SharedBuffer {
    static {
        BufferAccess.install(new BufferAccess<TypedBuffer, DataType>() {
            @Override
            public BufferView view(TypedBuffer buffer) {
                return buffer.view;
            }

            @Override
            public BaseKind arrayKind(DataType type) {
                return type.arrayKind;
            }

            @Override
            public long hash(DataType type) {
                return type.hash;
            }

            @Override
            public TypedBuffer newBuffer(DataType type, BufferView view) {
                return new TypedBuffer(type, view);
            }

            @Override
            public TypedBuffer newSharedBuffer(DataType type, MemorySegment segment, Allocation allocation) {
                return new SharedBuffer(type, segment, allocation);
            }
        });
    }

    private final DataType type;
    private final BufferView view;
    private final long count;

    TypedBuffer(DataType type, BufferView view) {
        if (!view.isMultipleOf(type.byteSize())) {
            throw new IllegalArgumentException("%d bytes%s do not divide into %s elements of %d bytes"
                    .formatted(
                            view.bytes(),
                            view instanceof ContiguousView ? "" : ", in these pieces,",
                            type,
                            type.byteSize()));
        }
        this.type = type;
        this.view = view;
        count = view.bytes() / type.byteSize();
    }

    public static TypedBuffer of(byte[] values) {
        return of(MemorySegment.ofArray(values), DataType.INT8);
    }

    public static TypedBuffer of(short[] values) {
        return of(MemorySegment.ofArray(values), DataType.INT16);
    }

    public static TypedBuffer of(int[] values) {
        return of(MemorySegment.ofArray(values), DataType.INT32);
    }

    public static TypedBuffer of(long[] values) {
        return of(MemorySegment.ofArray(values), DataType.INT64);
    }

    public static TypedBuffer of(float[] values) {
        return of(MemorySegment.ofArray(values), DataType.FLOAT32);
    }

    public static TypedBuffer of(double[] values) {
        return of(MemorySegment.ofArray(values), DataType.FLOAT64);
    }

    /** Wraps the whole segment, in this machine's byte order. */
    public static TypedBuffer of(MemorySegment segment, DataType type) {
        return new TypedBuffer(type, new ContiguousView(segment, false, null));
    }

    /**
     * Wraps the bytes from the buffer's current position to its limit, in the buffer's byte order. The position does
     * not change.
     */
    public static TypedBuffer of(ByteBuffer buffer, DataType type) {
        boolean swapped = !buffer.order().equals(ByteOrder.nativeOrder());
        return new TypedBuffer(type, new ContiguousView(MemorySegment.ofBuffer(buffer), swapped, null));
    }

    /**
     * Returns a buffer over CUDA device memory, which the caller owns and must not free during a call. A call on it begins
     * after the work that is then queued on the default stream. When the call has ended, every stream sees the result.
     *
     * @throws CollectiveException if CUDA's driver is missing, or the range is not within one allocation on a device
     */
    public static TypedBuffer ofDevice(long address, DataType type, long count) {
        if (count < 0 || count > Long.MAX_VALUE / type.byteSize()) {
            throw new IllegalArgumentException("A buffer cannot have " + count + " elements");
        }
        try {
            return new TypedBuffer(type, DevicePlace.span(address, count * type.byteSize()));
        } catch (RuntimeException e) {
            // Naming the bridge's exception here would make every program load it.
            throw new CollectiveException(String.valueOf(e.getMessage()), List.of(), e);
        }
    }

    /**
     * Joins buffers of one type end to end, for example to reduce many gradient arrays in one call. An empty buffer may
     * have any type.
     */
    public static TypedBuffer concat(TypedBuffer... parts) {
        if (parts.length == 0) {
            throw new IllegalArgumentException("concat needs at least one buffer");
        }
        DataType type =
                Arrays.stream(parts).filter(part -> part.count > 0).findFirst().orElse(parts[0]).type;
        for (TypedBuffer part : parts) {
            if (part.count > 0 && !part.type.equals(type)) {
                throw new IllegalArgumentException("concat needs one type, but got " + type + " and " + part.type);
            }
        }
        BufferView joined =
                CompositeView.of(Arrays.stream(parts).map(part -> part.view).toList());
        DevicePlace first = joined.spans().getFirst().device();
        if (!joined.spans().stream()
                .map(ContiguousView::device)
                .allMatch(place -> place == null ? first == null : first != null && place.isOnSameGpuAs(first))) {
            throw new IllegalArgumentException("concat needs buffers that are all on the host, or all on one GPU");
        }
        if (joined instanceof CompositeView pieces && pieces.hasOverlappingParts()) {
            throw new IllegalArgumentException("concat needs buffers that do not overlap");
        }
        return new TypedBuffer(type, joined);
    }

    public final TypedBuffer slice(long offset, long count) {
        if (offset < 0 || count < 0 || offset > this.count - count) {
            throw new IllegalArgumentException("%d elements from %d do not fit in %s".formatted(count, offset, this));
        }
        return new TypedBuffer(type, view.slice(offset * type.byteSize(), count * type.byteSize()));
    }

    /**
     * Views the same bytes as another type, such as a {@code short[]} as {@code FLOAT16}, or a {@code long[]} as {@code
     * UINT64}.
     */
    public final TypedBuffer as(DataType other) {
        return new TypedBuffer(other, view);
    }

    /** Views {@code blocks} blocks of {@code blockLength} elements, whose starts are {@code stride} elements apart. */
    public final TypedBuffer strided(long blocks, long blockLength, long stride) {
        if (blocks < 0 || blockLength < 0 || stride < blockLength) {
            throw new IllegalArgumentException(
                    "strided needs blocks >= 0 and 0 <= blockLength <= stride, but got (%d, %d, %d)"
                            .formatted(blocks, blockLength, stride));
        }
        if (blocks > 0 && blockLength > 0 && (blockLength > count || blocks - 1 > (count - blockLength) / stride)) {
            throw new IllegalArgumentException(
                    "%d blocks of %d, %d apart, do not fit in %s".formatted(blocks, blockLength, stride, this));
        }
        long size = type.byteSize();
        return new TypedBuffer(type, StridedView.of(view, blocks, blockLength * size, stride * size));
    }

    /**
     * Returns the same device buffer, whose calls begin after the work that is then queued on this CUDA stream.
     *
     * @param stream a {@code CUstream} or {@code cudaStream_t} of the primary context of the buffer's device
     * @throws IllegalStateException if the buffer is in host memory
     */
    public final TypedBuffer onStream(long stream) {
        if (!view.isOnDevice()) {
            throw new IllegalStateException(
                    "Only a buffer from ofDevice has a stream, but " + this + " is in host memory");
        }
        return new TypedBuffer(type, view.onStream(stream));
    }

    public final DataType type() {
        return type;
    }

    public final long count() {
        return count;
    }

    /**
     * Returns the memory of a contiguous buffer.
     *
     * @throws IllegalStateException if the buffer is strided or concatenated
     */
    public final MemorySegment segment() {
        if (view.isOnDevice()) {
            throw new IllegalStateException("The host cannot access device memory, so it has no segment");
        }
        if (view instanceof ContiguousView span) {
            return span.segment();
        }
        throw new IllegalStateException("A strided or concatenated buffer has no single segment");
    }

    @Override
    public final String toString() {
        return type + "[" + count + "]";
    }
}
