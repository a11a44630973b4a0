package dev.collectives.mpi;

import dev.collectives.DataType;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.memory.Buffers;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts the buffers of one call to the form that the template takes. */
final class Operands {
    private static final byte[] NOTHING = {};

    /** What is left to do when the call is done. Most calls have nothing. */
    private @Nullable Runnable writeBack;

    /** Returns the first values, because an array of counts or offsets may be longer than the call needs. */
    static int[] first(int blocks, int @Nullable [] values) {
        int[] all = notNull(values);
        return Arrays.copyOf(all, Math.min(blocks, all.length));
    }

    static <T> T notNull(@Nullable T argument) {
        if (argument == null) {
            throw new Failure(MPI.ERR_BUFFER, "A buffer, or its counts or offsets, is null");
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
                throw new Failure(
                        MPI.ERR_BUFFER,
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
        afterwards(() -> toFlags(bytes, flags));
        return bytes;
    }

    TypedBuffer in(@Nullable Object buffer, long count, Datatype type) {
        requireMadeOf(buffer, count, type);
        return read(buffer, count, type);
    }

    static TypedBuffer read(@Nullable Object buffer, long count, Datatype type) {
        return items(readable(buffer), count, type, false);
    }

    TypedBuffer out(@Nullable Object buffer, long count, Datatype type) {
        requireMadeOf(buffer, count, type);
        return items(writable(buffer), count, type, true);
    }

    TypedBuffer in(@Nullable Object buffer, long count, Datatype type, Op op) {
        return operand(in(buffer, count, type), type, op, false);
    }

    TypedBuffer out(@Nullable Object buffer, long count, Datatype type, Op op) {
        return operand(out(buffer, count, type), type, op, true);
    }

    /** Returns a packed copy in the other byte order. If the call writes it, it is swapped and copied back. */
    TypedBuffer swapped(TypedBuffer items, TypeSignature signature, boolean written) {
        byte[] packed = new byte[Math.toIntExact(signature.bytes())];
        Buffers.copy(items, TypedBuffer.of(packed));
        signature.swap(packed, 0);
        if (written) {
            afterwards(() -> {
                signature.swap(packed, 0);
                Buffers.copy(TypedBuffer.of(packed), items);
            });
        }
        return TypedBuffer.of(packed);
    }

    BlockBuffer in(
            @Nullable Object buffer, int blocks, int @Nullable [] counts, int @Nullable [] offsets, Datatype type) {
        return blocks(readable(buffer), first(blocks, counts), first(blocks, offsets), type, false);
    }

    BlockBuffer out(
            @Nullable Object buffer, int blocks, int @Nullable [] counts, int @Nullable [] offsets, Datatype type) {
        return blocks(writable(buffer), first(blocks, counts), first(blocks, offsets), type, true);
    }

    /** Adds a step to {@link #writeBack}. It runs before the earlier ones, which copy its result on. */
    void afterwards(Runnable step) {
        Runnable earlier = writeBack;
        writeBack = earlier == null
                ? step
                : () -> {
                    step.run();
                    earlier.run();
                };
    }

    /** Copies results from where the call has put them into the program's buffers. Call it when the call is done. */
    void writeBack() {
        if (writeBack != null) {
            writeBack.run();
        }
    }

    /** Returns the items as the elements that the operator combines. Those that a gap would split are packed first. */
    private TypedBuffer operand(TypedBuffer items, Datatype type, Op op, boolean written) {
        if (op.isKernelFor(type) || items.count() == 0) {
            op.requireDefinedOn(items);
            return items;
        }
        DataType element = op.operandType(type);
        if (Buffers.view(items).isMultipleOf(element.byteSize())) {
            return items.as(element);
        }
        TypedBuffer packed = Buffers.copyOnHeap(items, () -> {}).as(element);
        if (written) {
            afterwards(() -> Buffers.copy(packed, items));
        }
        return packed;
    }

    /** Items with gaps may interleave, so only those that a block names are viewed. */
    private static BlockBuffer blocks(
            @Nullable Object buffer, int[] counts, int[] offsets, Datatype type, boolean written) {
        int[] used = IntStream.range(0, counts.length)
                .filter(block -> counts[block] > 0)
                .toArray();
        requireMadeOf(buffer, used.length, type);
        if (used.length == 0 || (type.map().isDense() && IntStream.of(used).allMatch(block -> offsets[block] >= 0))) {
            return new BlockBuffer(items(buffer, extent(counts, offsets), type, written), type.layout(counts, offsets));
        }
        record Block(int first, int count) {}
        MemorySegment memory = memory(notNull(buffer));
        return BlockBuffer.concat(
                IntStream.range(0, counts.length)
                        .mapToObj(block -> new Block(counts[block] == 0 ? 0 : offsets[block], counts[block]))
                        .toList(),
                block -> type.committedMap()
                        .items(memory, block.first * type.map().extent(), block.count, written),
                written);
    }

    /** A type of bytes, such as a struct, suits any array, and a {@code byte[]} any type. */
    private static void requireMadeOf(@Nullable Object buffer, long count, Datatype type) {
        Class<?> held = buffer == null || count == 0 ? null : buffer.getClass().componentType();
        if (held != null && held != type.primitive() && held != byte.class && type.primitive() != byte.class) {
            throw new Failure(
                    MPI.ERR_TYPE,
                    "The buffer is a %s[], but the datatype is made of %s".formatted(held, type.primitive()));
        }
    }

    private static long extent(int[] counts, int[] offsets) {
        return IntStream.range(0, Math.min(counts.length, offsets.length))
                .filter(rank -> counts[rank] > 0)
                .mapToLong(rank -> (long) offsets[rank] + counts[rank])
                .max()
                .orElse(0);
    }

    /** The buffer must not be a {@code boolean[]}. */
    static TypedBuffer items(@Nullable Object buffer, long count, Datatype type, boolean written) {
        return type.items(buffer == null && count <= 0 ? NOTHING : notNull(buffer), count, written);
    }
}
