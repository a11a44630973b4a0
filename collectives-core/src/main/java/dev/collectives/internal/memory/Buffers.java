package dev.collectives.internal.memory;

import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.view.BaseKind;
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
        BaseKind kind = arrayKind(type);
        return TypedBuffer.of(kind.segment(kind.newArray(arrayLength(count * type.byteSize() / kind.width()))), type);
    }

    /** Device memory is read once its streams are done. Until then {@code pause} runs, which throws to give up. */
    public static TypedBuffer copyOnHeap(TypedBuffer buffer, Runnable pause) {
        TypedBuffer copy = onHeap(buffer.type(), buffer.count());
        BoundMemory source = new BoundMemory();
        BoundMemory target = new BoundMemory();
        source.bind(view(buffer), buffer.type(), source);
        target.bind(view(copy), buffer.type(), target);
        if (source.device != null) {
            source.device.awaitReady(pause);
        }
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

    /** Returns the kind of array in which kernels take elements of a type as they are. */
    public static BaseKind arrayKind(DataType type) {
        return ACCESS.arrayKind(type);
    }

    /** Returns the hash of a type's name, which is computed only once. */
    public static long hash(DataType type) {
        return ACCESS.hash(type);
    }

    private static int arrayLength(long length) {
        if (length > Integer.MAX_VALUE - 8) {
            throw new IllegalStateException(
                    length + " values do not fit in an array. Use the form that takes an output buffer");
        }
        return (int) length;
    }
}
