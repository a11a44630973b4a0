package dev.collectives.internal.kernel;

import dev.collectives.internal.view.Carrier;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** The template of a {@link Copier}. */
final class SegmentCopier extends Copier {
    private static final Carrier SOURCE = Templates.constant(MethodHandles.lookup(), 0, Carrier.class);
    private static final Carrier TARGET = Templates.constant(MethodHandles.lookup(), 1, Carrier.class);

    @Override
    public void copy(Object source, long sourceOffset, Object target, long targetOffset, long bytes) {
        MemorySegment.copy(SOURCE.segment(source), sourceOffset, TARGET.segment(target), targetOffset, bytes);
    }
}
