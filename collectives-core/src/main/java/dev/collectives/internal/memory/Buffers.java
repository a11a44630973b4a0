package dev.collectives.internal.memory;

import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.view.BufferView;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;

/** Gives the library access to the members of the API's buffers that are not public. */
public final class Buffers {
    private static final VarHandle VIEW;
    private static final MethodHandle NEW_SHARED_BUFFER;

    static {
        try {
            MethodHandles.Lookup api = MethodHandles.privateLookupIn(TypedBuffer.class, MethodHandles.lookup());
            VIEW = api.findVarHandle(TypedBuffer.class, "view", BufferView.class);
            NEW_SHARED_BUFFER = api.findConstructor(
                    SharedBuffer.class,
                    MethodType.methodType(void.class, DataType.class, MemorySegment.class, Allocation.class));
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private Buffers() {}

    public static BufferView view(TypedBuffer buffer) {
        return (BufferView) VIEW.get(buffer);
    }

    public static SharedBuffer shared(DataType type, MemorySegment segment, Allocation allocation) {
        try {
            return (SharedBuffer) NEW_SHARED_BUFFER.invokeExact(type, segment, allocation);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    /**
     * Returns a buffer over a new array of the primitive that {@link dev.collectives.Received} promises for the type.
     */
    public static TypedBuffer onHeap(DataType type, long count) {
        long bytes = count * type.byteSize();
        MemorySegment array = switch (type.toString()) {
            case "FLOAT64", "COMPLEX128" -> MemorySegment.ofArray(new double[arrayLength(bytes / 8)]);
            case "FLOAT32", "COMPLEX64" -> MemorySegment.ofArray(new float[arrayLength(bytes / 4)]);
            default ->
                switch ((int) Math.min(alignment(type), Long.BYTES)) {
                    case 1 -> MemorySegment.ofArray(new byte[arrayLength(bytes)]);
                    case 2 -> MemorySegment.ofArray(new short[arrayLength(bytes / 2)]);
                    case 4 -> MemorySegment.ofArray(new int[arrayLength(bytes / 4)]);
                    default -> MemorySegment.ofArray(new long[arrayLength(bytes / 8)]);
                };
        };
        return TypedBuffer.of(array, type);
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

    private static int arrayLength(long length) {
        if (length > Integer.MAX_VALUE - 8) {
            throw new IllegalStateException(
                    length + " values do not fit in an array. Use the form that takes an output buffer");
        }
        return (int) length;
    }
}
