package dev.collectives.internal.kernel;

import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** The template of a {@link Copier}. */
final class SegmentCopier extends Copier {
    private static final BaseKind SOURCE = KernelSpecializer.constant(MethodHandles.lookup(), 0, BaseKind.class);
    private static final BaseKind TARGET = KernelSpecializer.constant(MethodHandles.lookup(), 1, BaseKind.class);

    @Override
    public void copy(Object source, long sourceOffset, Object target, long targetOffset, long bytes) {
        MemorySegment.copy(SOURCE.segment(source), sourceOffset, TARGET.segment(target), targetOffset, bytes);
    }
}
