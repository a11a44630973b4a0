package dev.collectives.mpi;

import dev.collectives.DataType;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.CompositeView;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * What the standard calls a type map: which elements one item has, where they lie, and its bounds. All is in bytes.
 *
 * @param element the template's type for the data, which is untyped if the elements differ
 * @param isResized whether a program has set the bounds, here or in a part. They then outrank those of all other parts
 */
record Typemap(
        Runs runs,
        TypeSignature signature,
        DataType element,
        long lower,
        long upper,
        boolean isResized,
        int alignment) {
    /** An item with fewer runs takes less memory as a list of them than as a view of its own. */
    private static final int MIN_RUNS_PER_VIEW = 8;

    static Typemap basic(DataType element, int valueBytes) {
        long bytes = element.byteSize();
        return new Typemap(
                Runs.of(0, bytes), new TypeSignature.Basic(bytes, valueBytes), element, 0, bytes, false, valueBytes);
    }

    long size() {
        return runs.bytes;
    }

    long extent() {
        return upper - lower;
    }

    /** Returns whether items lie in memory as they would when packed. */
    boolean isDense() {
        return runs.count <= 1 && runs.low == 0 && extent() == size();
    }

    Typemap resized(long lowerBound, long extent) {
        return new Typemap(runs, signature, element, lowerBound, lowerBound + extent, true, alignment);
    }

    /** Returns items of this type, each {@code step} bytes after the one before. */
    Typemap repeated(long times, long step) {
        Builder bounds = new Builder(element);
        bounds.include(this, 0, Failure.requireCount(times), step);
        return bounds.with(runs.repeated(times, step), new TypeSignature.Repeated(signature, times));
    }

    /** Returns the data of items in memory, whose first has its displacement 0 at {@code origin}. */
    TypedBuffer items(MemorySegment memory, long origin, long count, boolean written) {
        if (Failure.requireCount(count) == 0 || size() == 0) {
            return TypedBuffer.of(memory.asSlice(0, 0), element);
        }
        long last = Math.multiplyExact(count - 1, extent());
        long low = origin + Math.min(0, last) + runs.low;
        long high = origin + Math.max(0, last) + runs.high;
        // A negative displacement may reach back from a slice into the array or the buffer that it was cut from.
        MemorySegment whole = low >= 0
                ? memory
                : memory.heapBase().map(Operands::memory).orElseGet(() -> DirectBuffers.around(memory));
        long start = low + memory.address() - whole.address();
        if (start < 0 || high > memory.byteSize()) {
            throw new Failure(
                    MPI.ERR_BUFFER,
                    "%d items, from byte %d to %d, do not fit in a buffer of %d bytes"
                            .formatted(count, low, high, memory.byteSize()));
        }
        return Buffers.of(element, viewOf(whole.asSlice(start, high - low), count, written));
    }

    private BufferView viewOf(MemorySegment span, long count, boolean written) {
        long reach = runs.high - runs.low;
        if (runs.isStrided() && runs.count >= MIN_RUNS_PER_VIEW && extent() >= reach && !runs.continuesAt(extent())) {
            return CompositeView.of(LongStream.range(0, count)
                    .mapToObj(item -> runs.viewOf(span.asSlice(item * extent(), reach)))
                    .toList());
        }
        Runs all = runs.repeated(count, extent());
        if (written && all.overlaps()) {
            throw new Failure(
                    MPI.ERR_TYPE, "The items that a call writes may not overlap, but those of this datatype do");
        }
        return all.viewOf(span);
    }

    /** Joins blocks of any types at any places. */
    static final class Builder {
        private final Runs.Builder runs = new Runs.Builder();
        private final List<TypeSignature> parts = new ArrayList<>();
        private DataType element;
        private long lower = Long.MAX_VALUE;
        private long upper = Long.MIN_VALUE;
        private boolean isResized;
        private int alignment = 1;

        /** Takes the type that counts if there is no data. */
        Builder(DataType element) {
            this.element = element;
        }

        @SuppressWarnings("ReferenceEquality")
        Builder add(Typemap type, long displacement, long count) {
            include(type, displacement, Failure.requireCount(count), type.extent());
            if (count > 0 && type.size() > 0) {
                runs.add(type.runs, displacement, count, type.extent());
                element = parts.isEmpty() || element.equals(type.element) ? type.element : Buffers.UNTYPED;
                long earlier = !parts.isEmpty()
                                && parts.getLast() instanceof TypeSignature.Repeated last
                                && last.part() == type.signature
                        ? ((TypeSignature.Repeated) parts.removeLast()).times()
                        : 0;
                parts.add(new TypeSignature.Repeated(type.signature, earlier + count));
            }
            return this;
        }

        Typemap build() {
            return with(runs.build(), new TypeSignature.Sequence(parts));
        }

        private void include(Typemap type, long displacement, long count, long step) {
            if (count == 0 || (type.size() == 0 && !type.isResized)) {
                return;
            }
            alignment = Math.max(alignment, type.alignment);
            if (type.isResized && !isResized) {
                isResized = true;
                lower = Long.MAX_VALUE;
                upper = Long.MIN_VALUE;
            }
            if (type.isResized == isResized) {
                long last = Math.multiplyExact(count - 1, step);
                lower = Math.min(lower, displacement + Math.min(0, last) + type.lower);
                upper = Math.max(upper, displacement + Math.max(0, last) + type.upper);
            }
        }

        /** The extent is padded as a C compiler pads a struct. */
        private Typemap with(Runs data, TypeSignature signature) {
            if (lower == Long.MAX_VALUE) {
                return new Typemap(data, signature, element, 0, 0, false, alignment);
            }
            long padding = isResized ? 0 : Math.floorMod(lower - upper, alignment);
            return new Typemap(data, signature, element, lower, upper + padding, isResized, alignment);
        }
    }
}
