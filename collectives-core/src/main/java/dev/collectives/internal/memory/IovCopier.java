package dev.collectives.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.internal.kernel.Copier;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.view.BaseKind;
import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.ContiguousView;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies between flat memory and a view that is not contiguous or has the other byte order. */
final class IovCopier implements BufferView.RunVisitor {
    /** The most bytes that pass through the staging buffer at once. The largest element fits. */
    static final int STAGING_BYTES = 32 * 1024;

    private final BoundMemory staging = new BoundMemory();
    private @Nullable BufferView view;
    private @Nullable ByteSwap swap;
    private Object world = this;
    private DataType type = DataType.INT8;

    // These describe the copy in progress.
    private BoundMemory flat = staging;
    private long position;
    private boolean gathering;

    IovCopier bind(BufferView view, DataType type, Object world) {
        this.view = view;
        this.world = world;
        if (!type.equals(this.type)) {
            this.type = type;
            swap = null;
        }
        return this;
    }

    void unbind() {
        view = null;
    }

    boolean isAccessible() {
        return requireNonNull(view).isAccessible();
    }

    void addUsers(int change) {
        List<ContiguousView> spans = requireNonNull(view).spans();
        for (int i = 0; i < spans.size(); i++) {
            Allocation allocation = spans.get(i).allocation();
            if (allocation != null && allocation.belongsTo(world)) {
                allocation.addUsers(change);
            }
        }
    }

    /** Returns a flat staging buffer with room for two operands. */
    BoundMemory staging() {
        if (staging.bytes() == 0) {
            staging.bind(BaseKind.LONGS, new long[2 * STAGING_BYTES / Long.BYTES], 0, 2 * STAGING_BYTES);
        }
        return staging;
    }

    /** Copies between two memories, of which at least one is not flat. */
    static void copy(BoundMemory source, long sourceOffset, BoundMemory target, long targetOffset, long bytes) {
        if (source.iov == null) {
            requireNonNull(target.iov).copyRuns(target.origin + targetOffset, source, sourceOffset, bytes, false);
        } else if (target.iov == null) {
            source.iov.copyRuns(source.origin + sourceOffset, target, targetOffset, bytes, true);
        } else {
            BoundMemory staging = source.iov.staging();
            long step = STAGING_BYTES - STAGING_BYTES % source.iov.type.byteSize();
            for (long done = 0; done < bytes; done += step) {
                long part = Math.min(step, bytes - done);
                copy(source, sourceOffset + done, staging, 0, part);
                copy(staging, 0, target, targetOffset + done, part);
            }
        }
    }

    private void copyRuns(long offset, BoundMemory flat, long flatOffset, long bytes, boolean gathering) {
        this.flat = flat;
        this.gathering = gathering;
        position = flat.origin + flatOffset;
        requireNonNull(view).forEachRun(offset, bytes, this);
    }

    @Override
    public void visit(ContiguousView span, long offset, long length) {
        if (span.isSwapped()) {
            if (swap == null) {
                swap = new ByteSwap(type);
            }
            MemorySegment other = flat.baseKind.segment(flat.base);
            if (gathering) {
                swap.copy(span.segment(), offset, other, position, length);
            } else {
                swap.copy(other, position, span.segment(), offset, length);
            }
        } else if (gathering) {
            Copier.between(span.baseKind(), flat.baseKind)
                    .copy(span.base(), span.offsetInBase() + offset, flat.base, position, length);
        } else {
            Copier.between(flat.baseKind, span.baseKind())
                    .copy(flat.base, position, span.base(), span.offsetInBase() + offset, length);
        }
        position += length;
    }
}
