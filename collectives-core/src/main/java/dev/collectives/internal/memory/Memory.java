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
 * One operand of a call, as the engine accesses it. It is rebound for each call, so that calls allocate nothing. It is
 * either flat, which kernels access directly, or a view whose runs are gathered and scattered. Offsets are in bytes.
 */
public final class Memory {
    private static final Object NO_BASE = new Object();

    /** The library's own memory, in which an offset is an address. It is shared, so never bind it. */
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
     * @param world the world whose allocations may be accessed by address, because they cannot be closed during its
     *     calls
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

    /** Drops the references to the user's memory. */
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

    /** Restricts the binding to a part of the memory. */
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

    /**
     * Returns whether the memory is native and cannot be freed during the call, so that UCX may use its {@link
     * #address}.
     */
    public boolean isPinned() {
        return pinned;
    }

    public long address() {
        return address;
    }

    /**
     * Returns the library's allocation that holds this memory. It is null for other memory, and if this is not flat.
     */
    public @Nullable Allocation allocation() {
        return allocation;
    }

    /** Returns whether the memory is still open. Only a persistent call can outlive its memory. */
    public boolean isReachable() {
        if (scattered != null) {
            return scattered.isReachable();
        }
        return allocation != null
                ? allocation.isOpen()
                : carrier != Carrier.NATIVE || carrier.segment(base).scope().isAlive();
    }

    /** Tells the allocations that hold this memory that a call starts (1) or ends (-1). */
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

    /** Returns a part of flat memory as a segment. */
    MemorySegment segment(long offset, long length) {
        return carrier.segment(base).asSlice(origin + offset, length);
    }
}
