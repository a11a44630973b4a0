package dev.collectives.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.internal.kernel.Copier;
import dev.collectives.internal.kernel.KernelTable;
import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.view.BaseKind;
import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.ContiguousView;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One operand of a call, as the engine accesses it. It is rebound for each call, so that calls allocate nothing. It is
 * either flat, which kernels access directly, or a view whose runs are gathered and scattered. Offsets are in bytes.
 */
public final class BoundMemory {
    private static final Object NO_BASE = new Object();

    /** The library's own memory, in which an offset is an address. It is shared, so never bind it. */
    public static final BoundMemory BY_ADDRESS = new BoundMemory();

    BaseKind baseKind = BaseKind.RAW;
    Object base = NO_BASE;
    long origin;

    @Nullable
    IovCopier iov;

    /** Null unless the memory is on a device. It is then never flat. */
    @Nullable
    DeviceOperand device;

    private long bytes;
    private long address;
    private boolean stable;
    private @Nullable Allocation allocation;
    private @Nullable IovCopier cachedIov;

    /**
     * Binds a user's buffer.
     *
     * @param world the world whose allocations may be accessed by address, because they cannot be closed during its
     *     calls
     */
    public void bind(BufferView view, DataType type, Object world) {
        if (view instanceof ContiguousView span && !span.isOnDevice() && (!span.isSwapped() || type.byteSize() == 1)) {
            Allocation owner = span.allocation();
            if (owner != null && owner.belongsTo(world)) {
                if (AddressSpace.IS_REAL) {
                    bindAddress(span.address(), span.bytes());
                } else {
                    bind(BaseKind.NATIVE, span.segment(), 0, span.bytes());
                }
                allocation = owner;
                stable = true;
            } else {
                bind(span, 0, span.bytes(), Buffers.arrayKind(type));
                stable = span.isConfined();
            }
            address = span.address();
            return;
        }
        if (cachedIov == null) {
            cachedIov = new IovCopier();
        }
        bindAddress(0, view.bytes());
        iov = cachedIov.bind(view, type, world);
        if (view.isOnDevice() && view.bytes() > 0) {
            device = new DeviceOperand(view, type);
        }
    }

    /** Binds a run of a span. The base is its array only if that is of the given kind, and the run starts at a value. */
    void bind(ContiguousView span, long offset, long length, BaseKind arrayKind) {
        long inBase = span.offsetInBase() + offset;
        if (span.baseKind() == BaseKind.NATIVE
                || (span.baseKind() == arrayKind && (inBase & (arrayKind.width() - 1)) == 0)) {
            bind(span.baseKind(), span.base(), inBase, length);
        } else {
            bind(BaseKind.OPAQUE, span.segment(), offset, length);
        }
    }

    /** Binds new native memory, which stays allocated for as long as it is bound. Returns its address. */
    public long bindNew(long length) {
        MemorySegment memory = Arena.ofAuto().allocate(length, KernelTable.MAX_VECTOR_BYTES);
        bind(BaseKind.RAW, memory, AddressSpace.addressOf(memory), length);
        return origin;
    }

    public void bind(BaseKind baseKind, Object base, long origin, long bytes) {
        unbind();
        this.baseKind = baseKind;
        this.base = base;
        this.origin = origin;
        this.bytes = bytes;
    }

    public void bindAddress(long address, long bytes) {
        bind(BaseKind.RAW, NO_BASE, address, bytes);
    }

    /** Drops the references to the user's memory. */
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a write barrier.
    public void unbind() {
        if (iov != null) {
            iov.unbind();
            iov = null;
            device = null;
        }
        if (base != NO_BASE) {
            base = NO_BASE;
        }
        allocation = null;
        stable = false;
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

    public boolean isOnDevice() {
        return device != null;
    }

    /** Returns whether a call that has started may touch the memory. On a device, the user's stream comes first. */
    public boolean isReady() {
        return device == null || device.isReady();
    }

    public @Nullable RuntimeException deviceFailure() {
        return device == null ? null : device.failure;
    }

    public boolean isFlat() {
        return iov == null;
    }

    /**
     * Returns whether the memory is native and cannot be freed during the call, so that UCX may use its {@link
     * #address}.
     */
    public boolean isStable() {
        return stable;
    }

    /** Returns the mean length of the runs of scattered memory if each {@link #isStable} as it is, and otherwise 0. */
    public long stableRunBytes() {
        return iov == null || device != null ? 0 : iov.stableRunBytes();
    }

    /** Visits the runs that hold a part of memory that is not flat. */
    public void forEachRun(long offset, long length, BufferView.RunVisitor visitor) {
        requireNonNull(iov).view().forEachRun(origin + offset, length, visitor);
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
    public boolean isAccessible() {
        if (iov != null) {
            return iov.isAccessible();
        }
        return allocation != null
                ? allocation.isOpen()
                : baseKind != BaseKind.NATIVE
                        || bytes == 0
                        || baseKind.segment(base).scope().isAlive();
    }

    /** Notes that a call starts (1) or ends (-1). At its end, this waits for its copies on a device. */
    public void addUsers(int change) {
        if (allocation != null) {
            allocation.addUsers(change);
        } else if (device != null && change > 0) {
            device.begin();
        } else if (device != null) {
            device.end();
        } else if (iov != null) {
            iov.addUsers(change);
        }
    }

    public static void copy(BoundMemory source, long sourceOffset, BoundMemory target, long targetOffset, long bytes) {
        if (source.iov == null && target.iov == null) {
            Copier.between(source.baseKind, target.baseKind)
                    .copy(source.base, source.origin + sourceOffset, target.base, target.origin + targetOffset, bytes);
        } else if (bytes > 0) {
            IovCopier.copy(source, sourceOffset, target, targetOffset, bytes);
        }
    }

    /** Returns a part of flat memory as a segment. */
    MemorySegment segment(long offset, long length) {
        return baseKind == BaseKind.RAW
                ? AddressSpace.slice(origin + offset, length)
                : baseKind.segment(base).asSlice(origin + offset, length);
    }
}
