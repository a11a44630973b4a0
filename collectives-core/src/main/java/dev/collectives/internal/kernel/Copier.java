package dev.collectives.internal.kernel;

import dev.collectives.internal.view.BaseKind;
import org.jspecify.annotations.Nullable;

/** Copies bytes from one {@link BaseKind} of memory to another. */
public abstract class Copier {
    private static final int BASE_KINDS = BaseKind.values().length;
    private static final @Nullable Copier[] COPIERS = new Copier[BASE_KINDS * BASE_KINDS];

    Copier() {}

    /** Returns the copier for two kinds. It is thread-safe, because a race only creates a second, equal copier. */
    public static Copier between(BaseKind source, BaseKind target) {
        int slot = source.index() * BASE_KINDS + target.index();
        Copier copier = COPIERS[slot];
        if (copier == null) {
            copier = KernelSpecializer.instantiate("SegmentCopier", Copier.class, source, target);
            COPIERS[slot] = copier;
        }
        return copier;
    }

    public void copy(Object source, long sourceOffset, Object target, long targetOffset, long bytes) {
        copyResolved(source, sourceOffset, target, targetOffset, bytes);
    }

    /** Copies between bases that are {@linkplain BaseKind#resolveBase resolved} already. */
    abstract void copyResolved(Object source, long sourceOffset, Object target, long targetOffset, long bytes);
}
