package dev.collectives.mpi;

import dev.collectives.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts the buffers of one call to the form that the template takes. */
final class Operands {
    private final List<Runnable> writeBacks = new ArrayList<>();

    /** Returns the first values, because an array of counts or offsets may be longer than the call needs. */
    static int[] first(int blocks, int @Nullable [] values) {
        int[] all = notNull(values);
        return Arrays.copyOf(all, Math.min(blocks, all.length));
    }

    static <T> T notNull(@Nullable T argument) {
        if (argument == null) {
            throw new IllegalArgumentException("A buffer, or its counts or offsets, is null");
        }
        return argument;
    }

    /** Returns the memory of an array or a buffer. Java does not expose that of a {@code boolean[]}. */
    static MemorySegment memory(Object buffer) {
        return switch (buffer) {
            case byte[] array -> MemorySegment.ofArray(array);
            case char[] array -> MemorySegment.ofArray(array);
            case short[] array -> MemorySegment.ofArray(array);
            case int[] array -> MemorySegment.ofArray(array);
            case long[] array -> MemorySegment.ofArray(array);
            case float[] array -> MemorySegment.ofArray(array);
            case double[] array -> MemorySegment.ofArray(array);
            case Buffer values -> MemorySegment.ofBuffer(values.duplicate().clear());
            default ->
                throw new IllegalArgumentException(
                        "A buffer is an array of a primitive type or a java.nio.Buffer, but got a "
                                + buffer.getClass().getTypeName());
        };
    }

    static byte[] toBytes(boolean[] flags) {
        byte[] bytes = new byte[flags.length];
        for (int i = 0; i < flags.length; i++) {
            bytes[i] = (byte) (flags[i] ? 1 : 0);
        }
        return bytes;
    }

    static void toFlags(byte[] bytes, boolean[] flags) {
        for (int i = 0; i < flags.length; i++) {
            flags[i] = bytes[i] != 0;
        }
    }

    /** Returns the buffer, or a copy as bytes if it is a {@code boolean[]}. */
    static @Nullable Object readable(@Nullable Object buffer) {
        return buffer instanceof boolean[] flags ? toBytes(flags) : buffer;
    }

    /** Returns the buffer, or for a {@code boolean[]} a copy as bytes that {@link #writeBack} copies back. */
    @Nullable
    Object writable(@Nullable Object buffer) {
        if (!(buffer instanceof boolean[] flags)) {
            return buffer;
        }
        byte[] bytes = toBytes(flags);
        writeBacks.add(() -> toFlags(bytes, flags));
        return bytes;
    }

    TypedBuffer in(@Nullable Object buffer, long count, Datatype type) {
        return items(readable(buffer), count, type);
    }

    TypedBuffer out(@Nullable Object buffer, long count, Datatype type) {
        return items(writable(buffer), count, type);
    }

    BlockBuffer in(
            @Nullable Object buffer, int blocks, int @Nullable [] counts, int @Nullable [] offsets, Datatype type) {
        return toBlockBuffer(first(blocks, counts), first(blocks, offsets), type, items -> in(buffer, items, type));
    }

    BlockBuffer out(
            @Nullable Object buffer, int blocks, int @Nullable [] counts, int @Nullable [] offsets, Datatype type) {
        return toBlockBuffer(first(blocks, counts), first(blocks, offsets), type, items -> out(buffer, items, type));
    }

    /** Copies results back into {@code boolean[]} buffers. Call it when the call is done. */
    void writeBack() {
        writeBacks.forEach(Runnable::run);
    }

    private static BlockBuffer toBlockBuffer(
            int[] counts, int[] offsets, Datatype type, LongFunction<TypedBuffer> buffer) {
        return new BlockBuffer(buffer.apply(extent(counts, offsets)), type.layout(counts, offsets));
    }

    private static long extent(int[] counts, int[] offsets) {
        return IntStream.range(0, Math.min(counts.length, offsets.length))
                .filter(rank -> counts[rank] > 0)
                .mapToLong(rank -> (long) offsets[rank] + counts[rank])
                .max()
                .orElse(0);
    }

    private static TypedBuffer items(@Nullable Object buffer, long count, Datatype type) {
        MemorySegment memory = memory(buffer == null && count == 0 ? new byte[0] : notNull(buffer));
        Class<?> held = buffer == null ? null : buffer.getClass().componentType();
        if (count != 0 && held != null && held != byte.class && held != type.primitive()) {
            throw new IllegalArgumentException(
                    "The buffer is a %s[], but the datatype is made of %s".formatted(held, type.primitive()));
        }
        return type.items(memory, count);
    }
}
