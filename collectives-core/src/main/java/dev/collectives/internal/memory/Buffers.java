package dev.collectives.internal.memory;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.view.BaseKind;
import dev.collectives.internal.view.BufferAccess;
import dev.collectives.internal.view.BufferView;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;

/** Creates the API's buffers for the library, and gives it their views. */
public final class Buffers {
    private static final BufferAccess<TypedBuffer, DataType> ACCESS = BufferAccess.installedBy(TypedBuffer.class);

    private static final int REDUCED_BYTES = 256 << 10;

    /** Bytes of several types, or packed ones. A message of them matches a receive of any type, and the reverse. */
    public static final DataType UNTYPED = DataType.of(MemoryLayout.paddingLayout(1));

    private Buffers() {}

    public static TypedBuffer of(DataType type, BufferView view) {
        return ACCESS.newBuffer(type, view);
    }

    /** Copies host memory to a buffer that has at least as many bytes. */
    public static void copy(TypedBuffer source, TypedBuffer target) {
        // As bytes, the two may be arrays of different kinds.
        BoundMemory from = bound(source.as(DataType.INT8));
        if (from.bytes() > 0) {
            BoundMemory.copy(from, 0, bound(target.as(DataType.INT8)), 0, from.bytes());
        }
    }

    /** Sets each element of {@code right} to that of {@code left} combined with it, in host memory. */
    public static void reduce(TypedBuffer left, TypedBuffer right, ReduceOp op) {
        Reduction reduction = Reduction.of(right.type(), op);
        BoundMemory from = bound(left);
        BoundMemory to = bound(right);
        long step = REDUCED_BYTES - REDUCED_BYTES % right.type().byteSize();
        for (long at = 0; at < to.bytes(); at += step) {
            reduction.apply(from, at, to, at, to, at, (int) Math.min(step, to.bytes() - at));
        }
    }

    private static BoundMemory bound(TypedBuffer buffer) {
        BoundMemory memory = new BoundMemory();
        memory.bind(view(buffer), buffer.type(), memory);
        return memory;
    }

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
        BoundMemory source = bound(buffer);

        if (source.device != null) {
            source.device.awaitReady(pause);
        }
        BoundMemory.copy(source, 0, bound(copy), 0, source.bytes());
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
