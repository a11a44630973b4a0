package dev.collectives.internal.memory;

import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.view.BufferAccess;
import dev.collectives.internal.view.BufferView;
import java.lang.foreign.MemorySegment;

/** Creates the API's buffers for the library, and gives it their views. */
public final class Buffers {
    private static final BufferAccess<TypedBuffer, DataType> ACCESS = BufferAccess.installedBy(TypedBuffer.class);

    private Buffers() {}

    public static BufferView view(TypedBuffer buffer) {
        return ACCESS.view(buffer);
    }

    public static SharedBuffer shared(DataType type, MemorySegment segment, Allocation allocation) {
        return (SharedBuffer) ACCESS.newSharedBuffer(type, segment, allocation);
    }

    /**
     * Returns a buffer over a new array of the primitive that {@link dev.collectives.Received} promises for the type.
     */
    public static TypedBuffer onHeap(DataType type, long count) {
        return TypedBuffer.of(newArray(type, count * type.byteSize()), type);
    }

    public static TypedBuffer copyOnHeap(TypedBuffer buffer) {
        TypedBuffer copy = onHeap(buffer.type(), buffer.count());
        BoundMemory source = new BoundMemory();
        BoundMemory target = new BoundMemory();
        source.bind(view(buffer), buffer.type(), source);
        target.bind(view(copy), buffer.type(), target);
        BoundMemory.copy(source, 0, target, 0, source.bytes());
        return copy;
    }

    /**
     * Returns the alignment that every element of an array of this type can have. It is less than the layout's if a
     * record lacks its trailing padding.
     */
    static long alignment(DataType type) {
        return Math.min(type.layout().byteAlignment(), Long.lowestOneBit(type.byteSize()));
    }

    private static MemorySegment newArray(DataType type, long bytes) {
        if (type.equals(DataType.FLOAT64) || type.equals(DataType.COMPLEX128)) {
            return MemorySegment.ofArray(new double[arrayLength(bytes / 8)]);
        }
        if (type.equals(DataType.FLOAT32) || type.equals(DataType.COMPLEX64)) {
            return MemorySegment.ofArray(new float[arrayLength(bytes / 4)]);
        }
        return switch ((int) Math.min(alignment(type), Long.BYTES)) {
            case 1 -> MemorySegment.ofArray(new byte[arrayLength(bytes)]);
            case 2 -> MemorySegment.ofArray(new short[arrayLength(bytes / 2)]);
            case 4 -> MemorySegment.ofArray(new int[arrayLength(bytes / 4)]);
            default -> MemorySegment.ofArray(new long[arrayLength(bytes / 8)]);
        };
    }

    private static int arrayLength(long length) {
        if (length > Integer.MAX_VALUE - 8) {
            throw new IllegalStateException(
                    length + " values do not fit in an array. Use the form that takes an output buffer");
        }
        return (int) length;
    }
}
