package dev.collectives.internal.memory;

import dev.collectives.DataType;
import dev.collectives.internal.kernel.Copier;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.view.Carrier;
import dev.collectives.internal.view.Span;
import dev.collectives.internal.view.View;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One operand of a call, as the engine reaches it. It is bound again for each call, so that calls make no garbage. Offsets
 * are in bytes. It is either flat, which kernels reach directly, or a view whose runs are gathered and scattered.
 */
public final class Memory {
    private static final Object NO_BASE = new Object();

    /** Library memory, in which an offset is an address. Never bind it. */
    public static final Memory BY_ADDRESS = new Memory();

    Carrier carrier = Carrier.RAW;
    Object base = NO_BASE;
    long origin;

    @Nullable
    Scattered scattered;

    private long bytes;
    private long address;
    private boolean pinned;
    private @Nullable Allocation allocation;
    private @Nullable Scattered spare;

    /**
     * Binds a user's buffer.
     *
     * @param world whose allocations may be reached by address, since they cannot be closed under its calls
     */
    public void bind(View view, DataType type, Object world) {
        if (view instanceof Span span && (!span.isSwapped() || type.byteSize() == 1)) {
            Allocation owner = span.allocation();
            if (owner != null && owner.belongsTo(world)) {
                bindAddress(span.address(), span.bytes());
                allocation = owner;
                pinned = true;
            } else {
                bind(span.carrier(), span.base(), span.offsetInBase(), span.bytes());
                pinned = span.isConfined();
            }
            address = span.address();
            return;
        }
        if (spare == null) {
            spare = new Scattered();
        }
        bindAddress(0, view.bytes());
        scattered = spare.bind(view, type, world);
    }

    public void bind(Carrier carrier, Object base, long origin, long bytes) {
        unbind();
        this.carrier = carrier;
        this.base = base;
        this.origin = origin;
        this.bytes = bytes;
    }

    public void bindAddress(long address, long bytes) {
        bind(Carrier.RAW, NO_BASE, address, bytes);
    }

    /** Lets go of the user's memory. */
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a write barrier.
    public void unbind() {
        if (scattered != null) {
            scattered.unbind();
            scattered = null;
        }
        if (base != NO_BASE) {
            base = NO_BASE;
        }
        allocation = null;
        pinned = false;
        bytes = 0;
    }

    /** Keeps only a part. */
    public void narrow(long offset, long length) {
        origin += offset;
        address += offset;
        bytes = length;
    }

    public long bytes() {
        return bytes;
    }

    public boolean isFlat() {
        return scattered == null;
    }

    /** Whether it is native and cannot be freed under the call, so that UCX may use its {@link #address}. */
    public boolean isPinned() {
        return pinned;
    }

    public long address() {
        return address;
    }

    /** The library's allocation that it lies in, if it is flat and in one. */
    public @Nullable Allocation allocation() {
        return allocation;
    }

    /** Whether the memory is still there. Only a persistent call can outlive it. */
    public boolean isReachable() {
        if (scattered != null) {
            return scattered.isReachable();
        }
        return allocation != null
                ? allocation.isOpen()
                : carrier != Carrier.NATIVE || carrier.segment(base).scope().isAlive();
    }

    /** Tells the allocations that it lies in that a call starts (1) or ends (-1). */
    public void addUsers(int change) {
        if (allocation != null) {
            allocation.addUsers(change);
        } else if (scattered != null) {
            scattered.addUsers(change);
        }
    }

    public static void copy(Memory source, long sourceOffset, Memory target, long targetOffset, long bytes) {
        if (source.scattered == null && target.scattered == null) {
            Copier.between(source.carrier, target.carrier)
                    .copy(source.base, source.origin + sourceOffset, target.base, target.origin + targetOffset, bytes);
        } else if (bytes > 0) {
            Scattered.copy(source, sourceOffset, target, targetOffset, bytes);
        }
    }

    /** A flat memory's bytes. */
    MemorySegment segment(long offset, long length) {
        return carrier.segment(base).asSlice(origin + offset, length);
    }
}
