package dev.collectives.internal.view;

import java.util.Arrays;
import java.util.List;

/** Runs of any lengths at any places in one span. They may overlap, in which case the view must only be read. */
public final class IndexedView implements BufferView {
    private final ContiguousView base;
    private final long[] offsets;

    /** The bytes before each run, followed by the total. */
    private final long[] starts;

    /** It divides the length of every run. */
    private final long unit;

    // A slice shares the arrays.
    private final long skipped;
    private final long bytes;

    /** Keeps the arrays, whose runs must not be empty and must lie within the span. */
    public IndexedView(ContiguousView base, long[] offsets, long[] starts) {
        this(base, offsets, starts, commonDivisor(starts), 0, starts[offsets.length]);
    }

    private IndexedView(ContiguousView base, long[] offsets, long[] starts, long unit, long skipped, long bytes) {
        this.base = base;
        this.offsets = offsets;
        this.starts = starts;
        this.unit = unit;
        this.skipped = skipped;
        this.bytes = bytes;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public BufferView slice(long offset, long length) {
        return length == 0 ? base.slice(0, 0) : new IndexedView(base, offsets, starts, unit, skipped + offset, length);
    }

    @Override
    public void forEachRun(long offset, long length, RunVisitor visitor) {
        long end = skipped + offset + length;
        long at = skipped + offset;
        for (int run = runAt(at); at < end; at = starts[++run]) {
            visitor.visit(base, offsets[run] + at - starts[run], Math.min(end, starts[run + 1]) - at);
        }
    }

    @Override
    public void visitRunAt(long offset, long length, RunVisitor visitor) {
        forEachRun(offset, Math.min(length, starts[runAt(skipped + offset) + 1] - skipped - offset), visitor);
    }

    @Override
    public List<ContiguousView> spans() {
        return base.spans();
    }

    @Override
    public long runs() {
        return runAt(skipped + bytes - 1) - runAt(skipped) + 1L;
    }

    @Override
    public boolean isMultipleOf(long other) {
        return unit % other == 0 && skipped % other == 0 && bytes % other == 0;
    }

    @Override
    public BufferView onStream(long stream) {
        return new IndexedView(base.onStream(stream), offsets, starts, unit, skipped, bytes);
    }

    private int runAt(long position) {
        int found = Arrays.binarySearch(starts, position);
        return found >= 0 ? found : -found - 2;
    }

    private static long commonDivisor(long[] values) {
        long divisor = 0;
        for (long value : values) {
            for (long rest = value; rest != 0; ) {
                long next = divisor % rest;
                divisor = rest;
                rest = next;
            }
        }
        return divisor;
    }
}
