package dev.collectives.internal.engine.exec;

import dev.collectives.Layout;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.Collective.Part;
import dev.collectives.plan.Blocks;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a call into segments, and maps a plan's blocks to byte ranges in the current one.
 *
 * <p>A long call runs its plan once per segment, which bounds its scratch and keeps its data in cache. A segment of a
 * vector is a shorter vector. Where there is a block per rank, a segment is the same slice of every block. The cuts
 * depend only on what all ranks know, so all ranks cut alike.
 */
final class SegmentLayout {
    /** The {@link #shift} of a call whose input and output do not overlap. */
    static final long NO_OVERLAP = Long.MIN_VALUE;

    private Collective collective = Collective.BARRIER;
    private int elementBytes = 1;
    /** The elements of the vector, of each block, or of the longest block. */
    private long count;
    /** The elements of this rank's own block. */
    private long ownCount;

    private @Nullable Layout inLayout;
    private @Nullable Layout outLayout;
    private long shift = NO_OVERLAP;
    private boolean outputApart;
    private int blocks;
    private int segmentBytes;

    // These count elements: the longest segment, the start and length of the current one, and one block of it in a
    // vector.
    private long maxLength;
    private long from;
    private long length;
    private long vectorBlock;

    private boolean changed;

    @SuppressWarnings("ReferenceEquality") // An equal layout that is another object only costs a new binding.
    void set(CallArgs args, int elementBytes) {
        if (args.collective() != collective
                || elementBytes != this.elementBytes
                || args.count() != count
                || args.ownCount() != ownCount
                || args.inLayout() != inLayout
                || args.outLayout() != outLayout
                || args.shift() != shift) {
            collective = args.collective();
            this.elementBytes = elementBytes;
            count = args.count();
            ownCount = args.ownCount();
            inLayout = args.inLayout();
            outLayout = args.outLayout();
            shift = args.shift();
            blocks = 0;
        }
    }

    /** Says whether the plan's output is other memory than the call's, and so cannot overlap the input. */
    void setOutputApart(boolean apart) {
        changed |= apart != outputApart;
        outputApart = apart;
    }

    /** Goes to the first segment of a plan that has {@code blocks} blocks. */
    void start(int blocks, int segmentBytes) {
        if (blocks != this.blocks || segmentBytes != this.segmentBytes) {
            this.blocks = blocks;
            this.segmentBytes = segmentBytes;

            maxLength = collective.allRanksKnowLengths()
                    ? Math.max(1, segmentBytes / elementBytes / (collective.isVector() ? 1 : blocks))
                    : Long.MAX_VALUE;
            moveTo(0);
        } else if (from != 0) {
            moveTo(0);
        }
    }

    /** Goes to the next segment. Returns false if there is none. */
    boolean nextSegment() {
        if (from + length >= count) {
            return false;
        }
        moveTo(from + length);
        return true;
    }

    /** Returns whether the blocks have moved since the last call. */
    boolean getAndClearChanged() {
        boolean was = changed;
        changed = false;
        return was;
    }

    private void moveTo(long start) {
        from = start;
        long left = count - start;
        // The last two segments share what is left, so that the last is never tiny.
        length = left <= maxLength
                ? left
                : left - maxLength < maxLength ? Math.min(maxLength, alignUp(Math.ceilDiv(left, 2))) : maxLength;
        vectorBlock = alignUp(Math.ceilDiv(length, blocks));
        changed = true;
    }

    /** Rounds a run of 4 KiB or more up to 64 elements, so that the next run starts on a cache line. */
    private long alignUp(long elements) {
        return elements * elementBytes < 4096 ? elements : (elements + 63) & -64;
    }

    /** Returns the bytes of the current segment of the vector, or of the longest block. All ranks have the same. */
    long bytes() {
        return length * elementBytes;
    }

    int elementBytes() {
        return elementBytes;
    }

    /** Returns how many bytes after the output the input starts, in an in-place call. */
    long shift() {
        return outputApart ? NO_OVERLAP : shift;
    }

    /** Returns whether consecutive blocks lie end to end on every rank, so that a range of them can be one message. */
    boolean blocksAreContiguous() {
        return collective.isVector() || (!collective.hasLayout() && length == count);
    }

    long offset(Blocks.Buffer buffer, int block) {
        if (collective.isVector()) {
            long base = buffer == Blocks.Buffer.SCRATCH ? block / blocks * length : from;
            return (base + vectorStart(buffer == Blocks.Buffer.SCRATCH ? block % blocks : block)) * elementBytes;
        }
        if (buffer == Blocks.Buffer.SCRATCH) {
            return block * length * elementBytes;
        }
        Layout layout = layoutOf(buffer);
        long whole = wholeLength(buffer, block);
        return ((layout == null ? block * count : layout.offset(block)) + Math.min(from, whole)) * elementBytes;
    }

    long length(Blocks.Buffer buffer, int block) {
        if (collective.isVector()) {
            return (vectorStart(block % blocks + 1) - vectorStart(block % blocks)) * elementBytes;
        }
        return Math.clamp(wholeLength(buffer, block) - from, 0, length) * elementBytes;
    }

    /** Returns the start of the part of a reduction's output that the current segment writes. */
    long resultOffset() {
        return Math.min(from, ownCount) * elementBytes;
    }

    long resultLength() {
        return Math.clamp(ownCount - from, 0, length) * elementBytes;
    }

    private long vectorStart(int block) {
        return block > blocks ? Long.MAX_VALUE / elementBytes / 2 : Math.min(length, block * vectorBlock);
    }

    private long wholeLength(Blocks.Buffer buffer, int block) {
        if (buffer == Blocks.Buffer.SCRATCH) {
            if (!collective.allRanksKnowLengths()) {
                throw new IllegalStateException("A plan of " + collective.label() + " may not use scratch");
            }
            Layout layout = inLayout == null ? outLayout : inLayout;
            return layout == null ? count : layout.count(block % blocks);
        }
        Layout layout = layoutOf(buffer);
        Part part = buffer == Blocks.Buffer.INPUT ? collective.input(true) : collective.output(true);
        return layout != null ? layout.count(block) : part == Part.OWN_BLOCK ? ownCount : count;
    }

    private @Nullable Layout layoutOf(Blocks.Buffer buffer) {
        return buffer == Blocks.Buffer.INPUT ? inLayout : outLayout;
    }
}
