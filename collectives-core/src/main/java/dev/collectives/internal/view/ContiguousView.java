package dev.collectives.internal.view;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.concurrent.LibraryThreads;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One contiguous piece of memory, also called a span. It computes once what every call needs to know about it. */
public final class ContiguousView implements BufferView {
    private static final Thread OTHER_THREAD = LibraryThreads.unstarted("collectives-never-started", () -> {});

    private final MemorySegment segment;
    private final boolean swapped;
    private final @Nullable Allocation allocation;
    private final @Nullable DevicePlace device;
    private final BaseKind baseKind;
    private final Object base;
    private final long address;
    private final long bytes;
    private final boolean confined;
    private final boolean readOnly;
    private final List<ContiguousView> singletonSpans = List.of(this);

    /** {@code swapped} says that the values are not in this machine's byte order. */
    public ContiguousView(MemorySegment segment, boolean swapped, @Nullable Allocation allocation) {
        this(segment, swapped, allocation, null);
    }

    ContiguousView(MemorySegment range, DevicePlace device) {
        this(range, false, null, device);
    }

    private ContiguousView(
            MemorySegment segment, boolean swapped, @Nullable Allocation allocation, @Nullable DevicePlace device) {
        this.device = device;
        this.segment = segment;
        this.swapped = swapped;
        this.allocation = allocation;
        Object array = segment.heapBase().orElse(null);
        baseKind = segment.isNative() ? BaseKind.NATIVE : BaseKind.ofArray(array);
        base = array == null || baseKind == BaseKind.OPAQUE ? segment : array;
        address = segment.address();
        bytes = segment.byteSize();
        confined = device == null && !segment.isAccessibleBy(OTHER_THREAD);
        readOnly = segment.isReadOnly();
    }

    public MemorySegment segment() {
        return segment;
    }

    @Override
    public boolean isSwapped() {
        return swapped;
    }

    public @Nullable Allocation allocation() {
        return allocation;
    }

    /** Returns null for host memory. */
    public @Nullable DevicePlace device() {
        return device;
    }

    @Override
    public boolean isOnDevice() {
        return device != null;
    }

    @Override
    public ContiguousView onStream(long stream) {
        return new ContiguousView(segment, requireNonNull(device).onStream(stream));
    }

    public BaseKind baseKind() {
        return baseKind;
    }

    /** Returns the array if the segment reveals one, and otherwise the segment. */
    public Object base() {
        return base;
    }

    /** Returns the offset in {@link #base()} at which the memory starts. */
    public long offsetInBase() {
        return isArray() ? address : 0;
    }

    /** Returns the native address, or the offset in the array. */
    public long address() {
        return address;
    }

    @Override
    public boolean isConfined() {
        return confined;
    }

    @Override
    public boolean isAccessible() {
        return baseKind != BaseKind.NATIVE
                || device != null
                || (segment.scope().isAlive() && (!confined || segment.isAccessibleBy(Thread.currentThread())));
    }

    @Override
    public boolean isReadOnly() {
        return readOnly;
    }

    public boolean isArray() {
        return baseKind.isArray();
    }

    @SuppressWarnings("ReferenceEquality") // Two arrays are the same memory only if they are one object.
    public boolean overlaps(ContiguousView other) {
        if (Math.max(address, other.address) >= Math.min(address + bytes, other.address + other.bytes)) {
            return false;
        }
        if (baseKind == BaseKind.OPAQUE || other.baseKind == BaseKind.OPAQUE) {
            return segment.asOverlappingSlice(other.segment).isPresent();
        }
        return isArray() ? base == other.base : !other.isArray();
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public ContiguousView slice(long offset, long length) {
        return new ContiguousView(segment.asSlice(offset, length), swapped, allocation, device);
    }

    @Override
    public void forEachRun(long offset, long length, RunVisitor visitor) {
        visitor.visit(this, offset, length);
    }

    @Override
    public void visitRunAt(long offset, long length, RunVisitor visitor) {
        visitor.visit(this, offset, length);
    }

    @Override
    public List<ContiguousView> spans() {
        return singletonSpans;
    }

    @Override
    public long runs() {
        return 1;
    }

    @Override
    public boolean isMultipleOf(long unit) {
        return bytes % unit == 0;
    }
}
