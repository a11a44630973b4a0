package dev.collectives.internal.engine.exec;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.engine.RankChannels;
import dev.collectives.internal.kernel.WideSums;
import dev.collectives.internal.memory.Average;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.memory.Reduction;
import dev.collectives.internal.memory.ScratchPool;
import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.view.BaseKind;
import dev.collectives.plan.Blocks;
import dev.collectives.plan.Plan;
import org.jspecify.annotations.Nullable;

/**
 * Computes the means of a segment so that they never overflow.
 *
 * <p>The call's plan sums in the buffer's type, and a finite sum is simply divided. Scaling the terms first would cost
 * tiny values their last bits, and a wider type would cost every call bandwidth.
 *
 * <p>The ranks first <i>vote</i>, by an allreduce, on whether any term is so large that a sum could overflow. If none
 * is, the plan runs just as it does for {@code SUM}. Where one rank owns each sum, it divides that before it passes it on. Otherwise the segment is <i>guarded</i>: its sums go to scratch, so
 * that a call in place keeps its input. From each sum that is not finite on, the ranks then run the plan again on a
 * <i>window</i> of {@link WideSums}.
 *
 * <p>The ranks of an allreduce have the same sums, and so find the same windows. A short one is thus always guarded, and
 * needs no vote, unless its plan has owners. In any other call, the ranks vote on each window. Positions are bytes from the segment's start.
 */
@SuppressWarnings("ReferenceEquality") // Runners and cached plans are compared by identity.
final class Mean {
    /** The most bytes of wide terms that a rank has in a window, unless one element of each block needs more. */
    private static final int WINDOW_BYTES = 128 << 10;

    /** From this length on, a vote costs an allreduce less than passing its sums through scratch. */
    private static final int LONG_SEGMENT_BYTES = 256 << 10;

    /** Values are checked in pieces that stay in the first-level cache. */
    private static final int PIECE_BYTES = 16 << 10;

    /** Each piece of device memory costs a copy that is waited for. */
    private static final int DEVICE_PIECE_BYTES = 1 << 20;

    private final PlanRunner main;
    private final SegmentLayout segments;
    private final BoundMemory input;
    private final BoundMemory output;
    private final int size;

    private final Scratch sumsScratch;
    /** The segment's sums, at the offsets that their means have in the output. */
    private final BoundMemory sums = new BoundMemory();

    private final PlanRunner vote;
    private final long[] ballot = new long[1];

    private final PlanRunner redo;
    private final Scratch windowScratch;
    private final BoundMemory wideTerms = new BoundMemory();
    private final BoundMemory wideSums = new BoundMemory();

    private CallArgs redoArgs = new CallArgs(Collective.ALL_REDUCE);
    private @Nullable Reduction reduction;
    private @Nullable Average average;
    private int contributors;
    private long hash;

    private boolean hasOwners;
    private boolean guarded;

    /** The means before this position are in the output. */
    private long done;

    private long windowEnd;

    Mean(
            PlanRunner main,
            BoundMemory input,
            BoundMemory output,
            int size,
            RankChannels channels,
            ScratchPool pool,
            boolean blocking) {
        this.main = main;
        this.input = input;
        this.output = output;
        this.size = size;
        segments = main.segments;
        sumsScratch = new Scratch(pool);
        windowScratch = new Scratch(pool);
        redo = new PlanRunner(channels, pool, blocking);
        vote = new PlanRunner(channels, pool, blocking);
    }

    void describe(Collective collective, Reduction reduction, int contributors) {
        // A window pads its blocks to one length.
        Collective redone = collective.isVector() ? collective : Collective.REDUCE_SCATTER;
        if (redone != redoArgs.collective()) {
            redoArgs = new CallArgs(redone);
        }
        if (reduction != this.reduction) {
            this.reduction = reduction;
            average = reduction.average();
        }
        this.contributors = contributors;
    }

    void setVotePlan(Plan plan, boolean hasOwners) {
        this.hasOwners = hasOwners;
        if (plan != vote.plan()) {
            BoundMemory memory = new BoundMemory();
            memory.bind(BaseKind.LONGS, ballot, 0, Long.BYTES);
            vote.setOperands(memory, memory, Reduction.of(DataType.INT64, ReduceOp.MIN));
            vote.segments.set(new CallArgs(Collective.ALL_REDUCE).counts(1, 1).shift(0), Long.BYTES);
            vote.setPlan(plan, Integer.MAX_VALUE);
            vote.rewind();
        }
    }

    /** Gives the call's plan the output that the current segment starts out with. */
    void bindSegment() {
        setGuarded(isAllReduce() && !hasOwners && segments.bytes() < LONG_SEGMENT_BYTES);
    }

    /** Starts the first plan of the current segment, and returns its runner. */
    PlanRunner startSegment(long hash) {
        this.hash = hash;
        done = 0;
        bindSegment();
        return guarded ? start(main) : startVote(hasLargeTerm() ? 0 : segments.bytes());
    }

    /** Takes the result of a plan, and starts the next. Returns null once the segment's means are in the output. */
    @Nullable
    PlanRunner continueAfter(PlanRunner finished) {
        long end = segments.bytes();
        if (!guarded) {
            if (finished == vote) {
                setGuarded(ballot[0] < end);
                return start(main);
            }
            if (!hasOwners) {
                requireNonNull(reduction).complete(output, segments.resultOffset(), ownBytes(), contributors);
            }
            return null;
        }
        if (finished == vote) {
            divideUpTo(ballot[0]);
            return done == end ? null : startWindow();
        }
        if (finished == redo) {
            finishWindow();
        }
        if (!isAllReduce() && done < end) {
            return startVote(firstNonFinite(end));
        }
        while (done < end) {
            long pieceEnd = Math.min(end, done + (output.isOnDevice() ? DEVICE_PIECE_BYTES : PIECE_BYTES));
            divideUpTo(firstNonFinite(pieceEnd));
            if (done < pieceEnd) {
                return startWindow();
            }
        }
        return null;
    }

    void releaseScratch() {
        sumsScratch.release();
        windowScratch.release();
        vote.releaseScratch();
        redo.releaseScratch();
    }

    private boolean isAllReduce() {
        return redoArgs.collective() == Collective.ALL_REDUCE;
    }

    private void setGuarded(boolean guarded) {
        this.guarded = guarded;
        if (guarded) {
            long bytes = ownBytes();
            sumsScratch.require(bytes);
            sums.bindAddress(
                    sumsScratch.address() - segments.resultOffset(), bytes == 0 ? 0 : segments.resultOffset() + bytes);
        }
        main.setOperands(input, guarded ? sums : output, reduction);
        segments.setOutputApart(guarded);
        main.divideBy(hasOwners && !guarded ? contributors : 0);
    }

    private PlanRunner start(PlanRunner runner) {
        runner.start(hash, 0);
        return runner;
    }

    /** Starts a vote, which finds the least of the ranks' positions. */
    private PlanRunner startVote(long position) {
        ballot[0] = position;
        return start(vote);
    }

    private int inputBlocks() {
        return redoArgs.collective().isVector() ? 1 : size;
    }

    private long inputOffset(int block) {
        return redoArgs.collective().isVector() ? segments.resultOffset() : segments.offset(Blocks.Buffer.INPUT, block);
    }

    private long inputBytes(int block) {
        return redoArgs.collective().isVector() ? segments.bytes() : segments.length(Blocks.Buffer.INPUT, block);
    }

    /** The input may be any kind of view, so it passes through scratch. */
    private boolean hasLargeTerm() {
        WideSums wide = requireNonNull(average).wide();
        int pieceBytes = input.isOnDevice() ? DEVICE_PIECE_BYTES : PIECE_BYTES;
        sumsScratch.require(pieceBytes);
        for (int block = 0; block < inputBlocks(); block++) {
            long start = inputOffset(block);
            long end = start + inputBytes(block);
            for (long at = start; at < end; at += pieceBytes) {
                long bytes = Math.min(pieceBytes, end - at);
                BoundMemory.copy(input, at, sumsScratch.memory, 0, bytes);
                if (wide.mayOverflow(sumsScratch.address(), bytes, size)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns the length of this rank's result in the current segment. */
    private long ownBytes() {
        return output.bytes() == 0 ? 0 : segments.resultLength();
    }

    /** Returns how many bytes of this rank's result lie between {@link #done} and a position. */
    private long ownBytesUpTo(long end) {
        return Math.clamp(ownBytes() - done, 0, end - done);
    }

    /** Returns the position of this rank's next element whose sum is not finite, or {@code end} if none is before it. */
    private long firstNonFinite(long end) {
        long bytes = contributors < 2 ? 0 : ownBytesUpTo(end);
        long finite = requireNonNull(average).wide().finiteBytes(sumsScratch.address() + done, bytes);
        return finite == bytes ? end : done + finite - finite % segments.elementBytes();
    }

    private void divideUpTo(long end) {
        long offset = segments.resultOffset() + done;
        // A division works in short pieces, each of which would be a copy to the device.
        requireNonNull(average)
                .divide(sums, output.isOnDevice() ? sums : output, offset, ownBytesUpTo(end), contributors);
        if (output.isOnDevice()) {
            BoundMemory.copy(sums, offset, output, offset, ownBytesUpTo(end));
        }
        done = end;
    }

    private PlanRunner startWindow() {
        WideSums wide = requireNonNull(average).wide();
        int blocks = inputBlocks();
        long elements = Math.max(1, WINDOW_BYTES / blocks / wide.widenedBytes(segments.elementBytes()));
        long bytes = Math.min(elements * segments.elementBytes(), segments.bytes() - done);
        long wideBytes = wide.widenedBytes(bytes);
        windowEnd = done + bytes;
        windowScratch.require((blocks + 1) * wideBytes);
        long terms = windowScratch.address();
        long spare = terms + blocks * wideBytes;
        wideTerms.bindAddress(terms, blocks * wideBytes);
        wideSums.bindAddress(spare, wideBytes);
        AddressSpace.slice(terms, wideTerms.bytes()).fill((byte) 0);
        for (int block = 0; block < blocks; block++) {
            long length = Math.clamp(inputBytes(block) - done, 0, bytes);
            if (length > 0) {
                // The input may be any kind of view, so it passes through the memory that the sums will take.
                BoundMemory.copy(input, inputOffset(block) + done, wideSums, 0, length);
                wide.widen(spare, length, terms + block * wideBytes);
            }
        }
        redo.setOperands(wideTerms, wideSums, Reduction.of(DataType.FLOAT64, ReduceOp.SUM));
        redo.segments.set(redoArgs.counts(wideBytes / Double.BYTES, wideBytes / Double.BYTES), Double.BYTES);
        redo.setPlan(main.plan(), Integer.MAX_VALUE);
        redo.rewind();
        return start(redo);
    }

    private void finishWindow() {
        long bytes = ownBytesUpTo(windowEnd);
        if (contributors < 2 || bytes == 0) {
            divideUpTo(windowEnd);
            return;
        }
        long offset = segments.resultOffset() + done;
        requireNonNull(average)
                .wide()
                .divide(sumsScratch.address() + done, bytes, windowScratch.address() + wideTerms.bytes(), contributors);
        BoundMemory.copy(sums, offset, output, offset, bytes);
        done = windowEnd;
    }
}
