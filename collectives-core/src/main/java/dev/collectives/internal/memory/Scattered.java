package dev.collectives.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.internal.kernel.Copier;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.view.Carrier;
import dev.collectives.internal.view.Span;
import dev.collectives.internal.view.View;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies between flat memory and a view that is not contiguous or has the other byte order. */
final class Scattered implements View.RunVisitor {
    /** The most bytes that pass through the staging buffer at once. The largest element fits. */
    static final int STAGE_BYTES = 32 * 1024;

    private final Memory stage = new Memory();
    private @Nullable View view;
    private @Nullable ByteSwap swap;
    private Object world = this;
    private DataType type = DataType.INT8;

    // These describe the copy in progress.
    private Memory flat = stage;
    private long position;
    private boolean gathering;

    Scattered bind(View view, DataType type, Object world) {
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

    boolean isReachable() {
        return requireNonNull(view).isReachable();
    }

    void addUsers(int change) {
        List<Span> spans = requireNonNull(view).spans();
        for (int i = 0; i < spans.size(); i++) {
            Allocation allocation = spans.get(i).allocation();
            if (allocation != null && allocation.belongsTo(world)) {
                allocation.addUsers(change);
            }
        }
    }

    /** Returns a flat staging buffer with room for two operands. */
    Memory stage() {
        if (stage.bytes() == 0) {
            stage.bind(Carrier.LONGS, new long[2 * STAGE_BYTES / Long.BYTES], 0, 2 * STAGE_BYTES);
        }
        return stage;
    }

    /** Copies between two memories, of which at least one is not flat. */
    static void copy(Memory source, long sourceOffset, Memory target, long targetOffset, long bytes) {
        if (source.scattered == null) {
            requireNonNull(target.scattered).move(target.origin + targetOffset, source, sourceOffset, bytes, false);
        } else if (target.scattered == null) {
            source.scattered.move(source.origin + sourceOffset, target, targetOffset, bytes, true);
        } else {
            Memory stage = source.scattered.stage();
            long step = STAGE_BYTES - STAGE_BYTES % source.scattered.type.byteSize();
            for (long done = 0; done < bytes; done += step) {
                long part = Math.min(step, bytes - done);
                copy(source, sourceOffset + done, stage, 0, part);
                copy(stage, 0, target, targetOffset + done, part);
            }
        }
    }

    private void move(long offset, Memory flat, long flatOffset, long bytes, boolean gathering) {
        this.flat = flat;
        this.gathering = gathering;
        position = flat.origin + flatOffset;
        requireNonNull(view).runs(offset, bytes, this);
    }

    @Override
    public void visit(Span span, long offset, long length) {
        if (span.isSwapped()) {
            if (swap == null) {
                swap = new ByteSwap(type);
            }
            MemorySegment other = flat.carrier.segment(flat.base);
            if (gathering) {
                swap.copy(span.segment(), offset, other, position, length);
            } else {
                swap.copy(other, position, span.segment(), offset, length);
            }
        } else if (gathering) {
            Copier.between(span.carrier(), flat.carrier)
                    .copy(span.base(), span.offsetInBase() + offset, flat.base, position, length);
        } else {
            Copier.between(flat.carrier, span.carrier())
                    .copy(flat.base, position, span.base(), span.offsetInBase() + offset, length);
        }
        position += length;
    }
}
