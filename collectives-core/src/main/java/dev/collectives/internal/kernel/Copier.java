package dev.collectives.internal.kernel;

import dev.collectives.internal.view.Carrier;
import org.jspecify.annotations.Nullable;

/** Copies bytes between the bases of two {@link Carrier}s. */
public abstract class Copier {
    private static final int CARRIERS = Carrier.values().length;
    private static final @Nullable Copier[] COPIERS = new Copier[CARRIERS * CARRIERS];

    Copier() {}

    /** Thread-safe: a race only makes one of two equal copiers garbage. */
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
