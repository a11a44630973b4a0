package dev.collectives.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.collectives.DataType;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SequenceLayout;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies elements and reverses the bytes of each of their fields. */
final class ByteSwap {
    private static final ByteOrder OTHER_ORDER =
            ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;

    /** For each byte of a swapped element, its index in the original. */
    private final int[] sourceIndex;
    /** If all fields have one width, this is a layout of that width, which the JDK swaps in bulk. */
    private final @Nullable ValueLayout field;

    private final @Nullable ValueLayout swappedField;

    ByteSwap(DataType type) {
        sourceIndex = IntStream.range(0, (int) type.byteSize()).toArray();
        reverseFields(type.layout(), 0);
        field = Stream.<ValueLayout>of(JAVA_BYTE, JAVA_SHORT_UNALIGNED, JAVA_INT_UNALIGNED, JAVA_LONG_UNALIGNED)
                .filter(layout -> IntStream.range(0, sourceIndex.length)
                        .allMatch(i -> sourceIndex[i] == (i ^ ((int) layout.byteSize() - 1))))
                .findFirst()
                .orElse(null);
        swappedField = field == null ? null : field.withOrder(OTHER_ORDER);
    }

    void copy(MemorySegment source, long sourceOffset, MemorySegment target, long targetOffset, long bytes) {
        if (field != null && swappedField != null) {
            MemorySegment.copy(
                    source, field, sourceOffset, target, swappedField, targetOffset, bytes / field.byteSize());
            return;
        }
        for (long element = 0; element < bytes; element += sourceIndex.length) {
            for (int i = 0; i < sourceIndex.length; i++) {
                target.set(
                        JAVA_BYTE,
                        targetOffset + element + i,
                        source.get(JAVA_BYTE, sourceOffset + element + sourceIndex[i]));
            }
        }
    }

    /**
     * Fills in the permutation. It skips a field whose layout states the non-native order, which already says how its
     * bytes lie, and a union, which has no single way to swap.
     */
    private void reverseFields(MemoryLayout layout, int offset) {
        int size = (int) layout.byteSize();
        if (layout instanceof ValueLayout value && !value.order().equals(OTHER_ORDER)) {
            for (int i = 0; i < size; i++) {
                sourceIndex[offset + i] = offset + size - 1 - i;
            }
        } else if (layout instanceof SequenceLayout sequence) {
            for (int at = 0; at < size; at += (int) sequence.elementLayout().byteSize()) {
                reverseFields(sequence.elementLayout(), offset + at);
            }
        } else if (layout instanceof StructLayout struct) {
            int at = offset;
            for (MemoryLayout member : struct.memberLayouts()) {
                reverseFields(member, at);
                at += (int) member.byteSize();
            }
        }
    }
}
