package dev.collectives.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.internal.kernel.Copier;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.ContiguousView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies between flat memory and a view that is not contiguous or has the other byte order. */
final class IovCopier implements BufferView.RunVisitor {

    private @Nullable BufferView view;
    private @Nullable ByteSwap swap;
    private Object world = this;
    private DataType type = DataType.INT8;

    // These describe the copy in progress.
    private BoundMemory flat = BoundMemory.BY_ADDRESS;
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
        return view().isAccessible();
    }

    void addUsers(int change) {
        List<ContiguousView> spans = view().spans();
        for (int i = 0; i < spans.size(); i++) {
            Allocation allocation = spans.get(i).allocation();
            if (allocation != null && allocation.belongsTo(world)) {
                allocation.addUsers(change);
            }
        }
    }

    BufferView view() {
        return requireNonNull(view);
    }

    /** Copies between two memories, of which at least one is not flat. */
    static void copy(BoundMemory source, long sourceOffset, BoundMemory target, long targetOffset, long bytes) {
        if (source.iov == null) {
            requireNonNull(target.iov).copyRuns(target.origin + targetOffset, source, sourceOffset, bytes, false);
        } else if (target.iov == null) {
            source.iov.copyRuns(source.origin + sourceOffset, target, targetOffset, bytes, true);
        } else {
            Staging.copy(source, sourceOffset, target, targetOffset, bytes, (int) source.iov.type.byteSize());
        }
    }

    private void copyRuns(long offset, BoundMemory flat, long flatOffset, long bytes, boolean gathering) {
        this.flat = flat;
        this.gathering = gathering;
        position = flat.origin + flatOffset;
        view().forEachRun(offset, bytes, this);
    }

    @Override
    public void visit(ContiguousView span, long offset, long length) {
        long inSpan = span.offsetInBase() + offset;
        if (span.isSwapped() && swap == null) {
            swap = new ByteSwap(type);
        }
        if (span.isSwapped() && requireNonNull(swap).movesBytes()) {
            if (gathering) {
                swap.copy(span.baseKind(), span.base(), inSpan, flat.baseKind, flat.base, position, length);
            } else {
                swap.copy(flat.baseKind, flat.base, position, span.baseKind(), span.base(), inSpan, length);
            }
        } else if (gathering) {
            Copier.between(span.baseKind(), flat.baseKind).copy(span.base(), inSpan, flat.base, position, length);
        } else {
            Copier.between(flat.baseKind, span.baseKind()).copy(flat.base, position, span.base(), inSpan, length);
        }
        position += length;
    }
}
