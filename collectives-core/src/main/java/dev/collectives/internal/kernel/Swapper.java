package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies values of one width, and reverses the bytes of each. It is thread-safe in the way that a {@link Copier} is. */
public final class Swapper {
    private static final int BASE_KINDS = BaseKind.values().length;

    public static final List<Swapper> ALL = List.of(
            new Swapper(JAVA_SHORT_UNALIGNED), new Swapper(JAVA_INT_UNALIGNED), new Swapper(JAVA_LONG_UNALIGNED));

    private final ValueLayout littleEndian;
    private final ValueLayout bigEndian;
    private final @Nullable Copier[] vectorCopiers = new Copier[BASE_KINDS * BASE_KINDS];

    private Swapper(ValueLayout value) {
        littleEndian = value.withOrder(ByteOrder.LITTLE_ENDIAN);
        bigEndian = value.withOrder(ByteOrder.BIG_ENDIAN);
    }

    public int width() {
        return (int) littleEndian.byteSize();
    }

    public void copy(
            BaseKind sourceKind, Object source, long from, BaseKind targetKind, Object target, long to, long bytes) {
        boolean vectors = KernelTable.HAS_VECTOR_API && suitsVectors(sourceKind) && suitsVectors(targetKind);
        long whole = vectors ? Math.min(bytes, Integer.MAX_VALUE) & -KernelTable.MAX_VECTOR_BYTES : 0;
        if (whole > 0) {
            vectorCopier(sourceKind, targetKind).copy(source, from, target, to, whole);
        }
        if (whole < bytes) {
            MemorySegment.copy(
                    sourceKind.segment(source),
                    littleEndian,
                    from + whole,
                    targetKind.segment(target),
                    bigEndian,
                    to + whole,
                    (bytes - whole) / width());
        }
    }

    private static boolean suitsVectors(BaseKind kind) {
        return kind == BaseKind.RAW || kind == BaseKind.NATIVE || kind == BaseKind.BYTES;
    }

    private Copier vectorCopier(BaseKind source, BaseKind target) {
        int slot = source.index() * BASE_KINDS + target.index();
        Copier copier = vectorCopiers[slot];
        if (copier == null) {
            copier = KernelSpecializer.instantiate("VectorSwapper", Copier.class, source, target, width());
            vectorCopiers[slot] = copier;
        }
        return copier;
    }
}
