package dev.collectives.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.collectives.DataType;
import dev.collectives.internal.kernel.Swapper;
import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.view.ContiguousView;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SequenceLayout;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Copies elements and reverses the bytes of each of their fields. */
final class ByteSwap {
    private static final ByteOrder OTHER_ORDER =
            ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;

    /** For each byte of a swapped element, its index in the original. */
    private final int[] sourceIndex;
    /** It is null unless all fields have one width. */
    private final @Nullable Swapper bulk;

    private final boolean movesBytes;

    ByteSwap(DataType type) {
        sourceIndex = IntStream.range(0, (int) type.byteSize()).toArray();
        reverseFields(type.layout(), 0);
        bulk = Swapper.ALL.stream()
                .filter(swapper -> IntStream.range(0, sourceIndex.length)
                        .allMatch(i -> sourceIndex[i] == (i ^ (swapper.width() - 1))))
                .findFirst()
                .orElse(null);
        movesBytes = IntStream.range(0, sourceIndex.length).anyMatch(i -> sourceIndex[i] != i);
    }

    boolean movesBytes() {
        return movesBytes;
    }

    /** Copies from a span to an address. */
    void read(ContiguousView span, long offset, long address, long bytes) {
        if (bulk != null) {
            bulk.read(span, offset, address, bytes);
        } else {
            permute(span.segment(), offset, AddressSpace.segmentOf(address), AddressSpace.offsetOf(address), bytes);
        }
    }

    /** Copies from an address to a span. */
    void write(long address, ContiguousView span, long offset, long bytes) {
        if (bulk != null) {
            bulk.write(address, span, offset, bytes);
        } else {
            permute(AddressSpace.segmentOf(address), AddressSpace.offsetOf(address), span.segment(), offset, bytes);
        }
    }

    private void permute(MemorySegment source, long sourceOffset, MemorySegment target, long targetOffset, long bytes) {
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
