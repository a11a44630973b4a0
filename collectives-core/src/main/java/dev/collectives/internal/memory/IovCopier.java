package dev.collectives.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.internal.kernel.Copier;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.view.BaseKind;
import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.ContiguousView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies between flat memory and a view that is not contiguous or has the other byte order. */
final class IovCopier implements BufferView.RunVisitor {

    private static final long UNKNOWN = -1;

    private @Nullable BufferView view;
    private long stableRunBytes;
    private boolean swapped;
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
        swapped = view.isSwapped();
        stableRunBytes = UNKNOWN;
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

    long stableRunBytes() {
        if (stableRunBytes == UNKNOWN) {
            stableRunBytes = !swapped && hasOnlyStableSpans() ? view().bytes() / view().runs() : 0;
        }
        return stableRunBytes;
    }

    private boolean hasOnlyStableSpans() {
        List<ContiguousView> spans = view().spans();
        for (int i = 0; i < spans.size(); i++) {
            Allocation allocation = spans.get(i).allocation();
            if (!spans.get(i).isConfined() && (allocation == null || !allocation.belongsTo(world))) {
                return false;
            }
        }
        return true;
    }

    BufferView view() {
        return requireNonNull(view);
    }

    /** Copies between two memories, of which at least one is not flat. */
    static void copy(BoundMemory source, long sourceOffset, BoundMemory target, long targetOffset, long bytes) {
        if (source.iov == null && requireNonNull(target.iov).reaches(source)) {
            target.iov.copyRuns(target.origin + targetOffset, source, sourceOffset, bytes, false);
        } else if (source.iov != null && source.iov.reaches(target)) {
            source.iov.copyRuns(source.origin + sourceOffset, target, targetOffset, bytes, true);
        } else {
            IovCopier either = requireNonNull(source.iov == null ? target.iov : source.iov);
            Staging.copy(source, sourceOffset, target, targetOffset, bytes, (int) either.type.byteSize());
        }
    }

    /** Returns whether this view copies to and from other memory directly. It swaps bytes only with the library's own. */
    private boolean reaches(BoundMemory other) {
        return other.iov == null && (other.baseKind == BaseKind.RAW || !swapped);
    }

    private void copyRuns(long offset, BoundMemory flat, long flatOffset, long bytes, boolean gathering) {
        this.flat = flat;
        this.gathering = gathering;
        position = flat.origin + flatOffset;
        view().forEachRun(offset, bytes, this);
    }

    @Override
    public void visit(ContiguousView span, long offset, long length) {
        if (span.isOnDevice()) {
            DeviceOperand.copy(span, offset, flat, position - flat.origin, length, gathering);
            position += length;
            return;
        }
        if (span.isSwapped() && swap == null) {
            swap = new ByteSwap(type);
        }
        BaseKind kind = span.baseKind() == BaseKind.NATIVE ? BaseKind.NATIVE : BaseKind.OPAQUE;
        if (span.isSwapped() && requireNonNull(swap).movesBytes()) {
            if (gathering) {
                swap.read(span, offset, position, length);
            } else {
                swap.write(position, span, offset, length);
            }
        } else if (gathering) {
            Copier.between(kind, flat.baseKind).copy(span.segment(), offset, flat.base, position, length);
        } else {
            Copier.between(flat.baseKind, kind).copy(flat.base, position, span.segment(), offset, length);
        }
        position += length;
    }
}
