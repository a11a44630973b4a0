package dev.collectives.internal.kernel;

import dev.collectives.internal.view.Carrier;
import org.jspecify.annotations.Nullable;

/** Copies bytes from one {@link Carrier} of memory to another. */
public abstract class Copier {
    private static final int CARRIERS = Carrier.values().length;
    private static final @Nullable Copier[] COPIERS = new Copier[CARRIERS * CARRIERS];

    Copier() {}

    /** Returns the copier for two kinds. It is thread-safe, because a race only creates a second, equal copier. */
    public static Copier between(Carrier source, Carrier target) {
        int slot = source.index() * CARRIERS + target.index();
        Copier copier = COPIERS[slot];
        if (copier == null) {
            copier = Templates.instantiate("SegmentCopier", Copier.class, source, target);
            COPIERS[slot] = copier;
        }
        return copier;
    }

    public abstract void copy(Object source, long sourceOffset, Object target, long targetOffset, long bytes);
}
