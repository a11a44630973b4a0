package dev.collectives.internal.view;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One contiguous piece of memory, also called a span. It computes once what every call needs to know about it. */
public final class Span implements View {
    private static final Thread STRANGER = Thread.ofPlatform().unstarted(() -> {});

    private final MemorySegment segment;
    private final boolean swapped;
    private final @Nullable Allocation allocation;
    private final Carrier carrier;
    private final Object base;
    private final long address;
    private final long bytes;
    private final boolean confined;
    private final boolean readOnly;
    private final List<Span> itself = List.of(this);

    /** {@code swapped} says that the values are not in this machine's byte order. */
    public Span(MemorySegment segment, boolean swapped, @Nullable Allocation allocation) {
        this.segment = segment;
        this.swapped = swapped;
        this.allocation = allocation;
        Object array = segment.heapBase().orElse(null);
        carrier = segment.isNative() ? Carrier.NATIVE : Carrier.ofArray(array);
        base = array == null || carrier == Carrier.OPAQUE ? segment : array;
        address = segment.address();
        bytes = segment.byteSize();
        confined = !segment.isAccessibleBy(STRANGER);
        readOnly = segment.isReadOnly();
    }

    public MemorySegment segment() {
        return segment;
    }

    public boolean isSwapped() {
        return swapped;
    }

    public @Nullable Allocation allocation() {
        return allocation;
    }

    public Carrier carrier() {
        return carrier;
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
    public boolean isReachable() {
        return carrier != Carrier.NATIVE
                || (segment.scope().isAlive() && (!confined || segment.isAccessibleBy(Thread.currentThread())));
    }

    @Override
    public boolean isReadOnly() {
        return readOnly;
    }

    public boolean isArray() {
        return carrier != Carrier.NATIVE && carrier != Carrier.OPAQUE;
    }

    @SuppressWarnings("ReferenceEquality") // Two arrays are the same memory only if they are one object.
    public boolean overlaps(Span other) {
        if (Math.max(address, other.address) >= Math.min(address + bytes, other.address + other.bytes)) {
            return false;
        }
        if (carrier == Carrier.OPAQUE || other.carrier == Carrier.OPAQUE) {
            return segment.asOverlappingSlice(other.segment).isPresent();
        }
        return isArray() ? base == other.base : !other.isArray();
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public Span slice(long offset, long length) {
        return new Span(segment.asSlice(offset, length), swapped, allocation);
    }

    @Override
    public void runs(long offset, long length, RunVisitor visitor) {
        visitor.visit(this, offset, length);
    }

    @Override
    public List<Span> spans() {
        return itself;
    }

    @Override
    public boolean holdsWhole(long unit) {
        return bytes % unit == 0;
    }
}
