package dev.collectives.internal.view;

import java.util.List;

/** Blocks of equal length at equal distances in another view. */
public final class StridedView implements BufferView {
    private final BufferView base;
    private final long block;
    private final long stride;
    /** The number of bytes that slicing has removed from the start of the first block. */
    private final long skipped;

    private final long bytes;
    private final List<ContiguousView> spans;

    private StridedView(BufferView base, long block, long stride, long skipped, long bytes) {
        this.base = base;
        this.block = block;
        this.stride = stride;
        this.skipped = skipped;
        this.bytes = bytes;
        spans = base.spans();
    }

    public static BufferView of(BufferView base, long blocks, long block, long stride) {
        if (blocks <= 1 || block == 0 || block == stride) {
            return base.slice(0, blocks * block);
        }
        return new StridedView(base.slice(0, (blocks - 1) * stride + block), block, stride, 0, blocks * block);
    }

    /** Returns a view that starts again at the start of its base, whenever it reaches the end. It may not be sliced. */
    public static BufferView repeating(ContiguousView base, long bytes) {
        return new StridedView(base, base.bytes(), 0, 0, bytes);
    }

    @Override
    public BufferView onStream(long stream) {
        return new StridedView(base.onStream(stream), block, stride, skipped, bytes);
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public BufferView slice(long offset, long length) {
        if (length == 0) {
            return base.slice(0, 0);
        }
        long start = (skipped + offset) / block * stride;
        long within = (skipped + offset) % block;
        if (within + length <= block) {
            return base.slice(start + within, length);
        }
        return new StridedView(base.slice(start, base.bytes() - start), block, stride, within, length);
    }

    @Override
    public void forEachRun(long offset, long length, RunVisitor visitor) {
        long start = (skipped + offset) / block * stride;
        long within = (skipped + offset) % block;
        for (long left = length; left > 0; start += stride, within = 0) {
            long run = Math.min(left, block - within);
            base.forEachRun(start + within, run, visitor);
            left -= run;
        }
    }

    @Override
    public void visitRunAt(long offset, long length, RunVisitor visitor) {
        long within = (skipped + offset) % block;
        base.visitRunAt((skipped + offset) / block * stride + within, Math.min(length, block - within), visitor);
    }

    @Override
    public List<ContiguousView> spans() {
        return spans;
    }

    @Override
    public long runs() {
        return Math.ceilDiv(skipped + bytes, block) + base.runs() - 1;
    }

    @Override
    public boolean isMultipleOf(long unit) {
        boolean ownCuts = bytes % unit == 0 && block % unit == 0 && skipped % unit == 0;
        return ownCuts && (base instanceof ContiguousView || (stride % unit == 0 && base.isMultipleOf(unit)));
    }
}
