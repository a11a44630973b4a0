package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.view.BaseKind;
import dev.collectives.internal.view.ContiguousView;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies values of one width between a user's span and the library's own memory, and reverses the bytes of each. It is
 * thread-safe.
 */
public final class Swapper {
    public static final List<Swapper> ALL = List.of(
            new Swapper(JAVA_SHORT_UNALIGNED), new Swapper(JAVA_INT_UNALIGNED), new Swapper(JAVA_LONG_UNALIGNED));

    private final ValueLayout littleEndian;
    private final ValueLayout bigEndian;

    /** The loops from and to a native segment, and then those from and to an array of bytes. */
    final List<Promotion<Copier>> vectorLoops = List.of(
            new VectorLoop(BaseKind.NATIVE, BaseKind.RAW),
            new VectorLoop(BaseKind.RAW, BaseKind.NATIVE),
            new VectorLoop(BaseKind.BYTES, BaseKind.RAW),
            new VectorLoop(BaseKind.RAW, BaseKind.BYTES));

    private Swapper(ValueLayout value) {
        littleEndian = value.withOrder(ByteOrder.LITTLE_ENDIAN);
        bigEndian = value.withOrder(ByteOrder.BIG_ENDIAN);
    }

    public int width() {
        return (int) littleEndian.byteSize();
    }

    /** Copies from a span to an address. */
    public void read(ContiguousView span, long offset, long address, long bytes) {
        MemorySegment own = AddressSpace.segmentOf(address);
        long at = AddressSpace.offsetOf(address);
        Copier vectors = vectorLoop(span, 0, bytes);
        long whole = 0;
        if (vectors != null) {
            whole = wholeVectors(bytes);
            vectors.copyResolved(span.base(), span.offsetInBase() + offset, own, at, whole);
        }
        copy(span.segment(), offset + whole, own, at + whole, bytes - whole);
    }

    /** Copies from an address to a span. */
    public void write(long address, ContiguousView span, long offset, long bytes) {
        MemorySegment own = AddressSpace.segmentOf(address);
        long at = AddressSpace.offsetOf(address);
        Copier vectors = vectorLoop(span, 1, bytes);
        long whole = 0;
        if (vectors != null) {
            whole = wholeVectors(bytes);
            vectors.copyResolved(own, at, span.base(), span.offsetInBase() + offset, whole);
        }
        copy(own, at + whole, span.segment(), offset + whole, bytes - whole);
    }

    private void copy(MemorySegment source, long from, MemorySegment target, long to, long bytes) {
        if (bytes > 0) {
            MemorySegment.copy(source, littleEndian, from, target, bigEndian, to, bytes / width());
        }
    }

    private static long wholeVectors(long bytes) {
        return Math.min(bytes, Integer.MAX_VALUE) & -KernelTable.MAX_VECTOR_BYTES;
    }

    private @Nullable Copier vectorLoop(ContiguousView span, int direction, long bytes) {
        int first = span.baseKind() == BaseKind.NATIVE ? 0 : span.baseKind() == BaseKind.BYTES ? 2 : -1;
        return KernelTable.HAS_VECTOR_API && first >= 0 && bytes >= KernelTable.MAX_VECTOR_BYTES
                ? vectorLoops.get(first + direction).take(bytes)
                : null;
    }

    private final class VectorLoop extends Promotion<Copier> {
        private final BaseKind source;
        private final BaseKind target;

        VectorLoop(BaseKind source, BaseKind target) {
            this.source = source;
            this.target = target;
        }

        @Override
        Copier load() {
            return KernelSpecializer.instantiate("VectorSwapper", Copier.class, source, target, width());
        }

        @Override
        IntConsumer trial(Copier copier, Arena arena) {
            Sample from = Sample.of(source, arena);
            Sample to = Sample.of(target, arena);
            return bytes -> copier.copyResolved(from.base(), from.offset(), to.base(), to.offset(), bytes);
        }
    }
}
