package dev.collectives.internal.link;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.memory.Reduction;
import dev.collectives.internal.view.BufferView;
import org.jspecify.annotations.Nullable;

/**
 * One send to a peer or one receive from it, with its progress. Instances are reused, so that calls do not allocate.
 */
public class Transfer {
    /** The bits of a signature that every link carries. */
    public static final long SIGNATURE_MASK = (1L << 40) - 1;

    /** A result is copied on in pieces that are still in the first-level cache. */
    private static final int REPLY_PIECE_BYTES = 16 << 10;

    /** The selector's last choice for this transfer, with the key and the length for which it is valid. */
    static final class CachedSelection {
        int key;
        long length;

        @Nullable
        ProtocolSelector<?> selector;

        @Nullable
        SendProtocol<?> protocol;

        int fragmentBytes;
    }

    final CachedSelection selection = new CachedSelection();

    private BoundMemory memory = BoundMemory.BY_ADDRESS;
    private long offset;
    private long length;
    private int elementBytes = 1;

    private @Nullable Reduction reduction;
    private BoundMemory operand = BoundMemory.BY_ADDRESS;
    private long operandOffset;
    private boolean arrivesLeft;
    private boolean overwritten;

    /** If this is above 1, a reduction's result is a complete sum of that many terms, and becomes a mean. */
    private int meanOf;

    private @Nullable Transfer reply;
    private @Nullable Encoding encoding;
    private @Nullable DeviceStages stages;

    private int flags = SendKey.BLOCKING;
    private boolean mustCopy;
    private long signature;
    private long done;
    private long limit;
    private boolean finished;

    /** Sets the source of a send or the target of a receive. No fragment splits an element. */
    public final void bind(BoundMemory memory, long offset, long length, int elementBytes) {
        this.memory = memory;
        this.offset = offset;
        this.length = length;
        this.elementBytes = elementBytes;
        reduction = null;
        overwritten = false;
        meanOf = 0;
        reply = null;
        encoding = null;
        stages = null;
    }

    /** Sets what produces or takes the bytes, in place of memory. No link can reach those bytes directly. */
    public final void bind(Encoding encoding, long length, int elementBytes) {
        bind(BoundMemory.BY_ADDRESS, 0, length, elementBytes);
        this.encoding = encoding;
    }

    final void setStages(DeviceStages stages) {
        this.stages = stages;
    }

    /** Returns null unless the transfer reads or writes device memory. */
    public final @Nullable DeviceStages stages() {
        return stages;
    }

    /** Returns whether the bytes on the link are those in memory. */
    final boolean isPlain() {
        return reduction == null && encoding == null;
    }

    /**
     * Names the transfer that carries a receive's result back, or that takes the answer to a send. A link may finish that
     * together with this one. Otherwise the caller runs it afterwards.
     */
    public final void setReply(Transfer reply) {
        this.reply = reply;
    }

    public final @Nullable Transfer reply() {
        return reply;
    }

    /** Makes a reduction divide each sum that it computes. */
    public final void divideBy(int ranks) {
        meanOf = ranks;
    }

    /** Makes a receive reduce the arriving data with an operand, and write the result to its target. */
    public final void reduceOnArrival(
            Reduction reduction, BoundMemory operand, long operandOffset, boolean arrivesLeft) {
        this.reduction = reduction;
        this.operand = operand;
        this.operandOffset = operandOffset;
        this.arrivesLeft = arrivesLeft;
    }

    /**
     * Notes that a later write waits for this send's source. The send must then copy, because holding the source until
     * the peer has read it could deadlock.
     */
    public final void markOverwritten() {
        overwritten = true;
    }

    /**
     * Resets the progress to the first byte. The signature includes the length, so the receiver detects a different
     * length too.
     */
    public final void start(long callHash) {
        signature = (callHash + length) & SIGNATURE_MASK;
        done = 0;
        limit = length;
        finished = false;
        mustCopy = false;
        if (stages != null) {
            stages.rewind();
        }
    }

    /** Sets the properties of the enclosing call that affect the choice of protocol. */
    public final void setFlags(boolean reduces, boolean blocking) {
        flags = (reduces ? SendKey.REDUCES : 0) | (blocking ? SendKey.BLOCKING : 0);
    }

    /** Forces this send to a copying protocol. Throws if bytes were already sent. */
    public final void fallBackToCopy() {
        if (done > 0) {
            throw new IllegalStateException("A transfer cannot change its protocol once it has sent something");
        }
        mustCopy = true;
    }

    /** Returns the index of this send's {@link SendKey}. */
    final int key() {
        if (stages != null) {
            return SendKey.index(SendKey.MemoryKind.DEVICE, !overwritten && !mustCopy && stages.run() != null, flags);
        }
        if (!memory.isFlat()) {
            return SendKey.indexOfScattered(overwritten || mustCopy ? 0 : memory.stableRunBytes(), flags);
        }
        SendKey.MemoryKind kind = !memory.isStable() || overwritten || mustCopy
                ? SendKey.MemoryKind.UNPINNED
                : memory.allocation() == null ? SendKey.MemoryKind.PINNED : SendKey.MemoryKind.SHARED;
        return SendKey.index(kind, true, flags);
    }

    /** Lets the transfer touch only the first bytes of its memory for now. */
    public final void limitToMemory(long bytes) {
        limit = encoding == null ? bytes : encoding.bytesWithin(bytes);
    }

    /** Returns {@link #done} in bytes of memory. */
    final long memoryDone() {
        return encoding == null ? done : encoding.memoryBytes(done);
    }

    /** Returns how many bytes of its memory the transfer is done with, so that another may touch them. */
    public final long settledBytes() {
        return stages == null ? memoryDone() : stages.settledBytes();
    }

    /** Returns whether the link has finished, and all that has arrived is in its place. */
    public final boolean isSettled() {
        return finished && (stages == null || stages.isSettled());
    }

    public final BoundMemory memory() {
        return memory;
    }

    public final long signature() {
        return signature;
    }

    public final long length() {
        return length;
    }

    /** Returns how many bytes a receive has written, or how many bytes of its source a send no longer needs. */
    public final long done() {
        return done;
    }

    public final long remaining() {
        return length - done;
    }

    public final long writable() {
        return limit - done;
    }

    public final boolean isFinished() {
        return finished;
    }

    /**
     * Returns the length of the next fragment: all that is available if that fits in {@code max}, and otherwise as many
     * whole elements as fit, but at least one.
     */
    public final long fragmentLength(long available, int max) {
        return available <= max ? available : Math.max(elementBytes, max - max % elementBytes);
    }

    /** Returns whether a peer or UCX may access the memory at {@link #address} directly until the transfer finishes. */
    public final boolean allowsDirectAccess() {
        return memory.isStable() && !overwritten && reduction == null && limit == length;
    }

    public final long address() {
        return stages == null
                ? memory.address() + offset
                : requireNonNull(stages.run()).address();
    }

    /** Visits the runs of scattered memory that hold these bytes of the transfer. */
    public final void forEachRun(long from, long bytes, BufferView.RunVisitor visitor) {
        memory.forEachRun(offset + from, bytes, visitor);
    }

    /** Copies the next bytes of a send to an address. */
    public final void copyTo(long address, long bytes) {
        if (encoding == null) {
            BoundMemory.copy(memory, offset + done, BoundMemory.BY_ADDRESS, address, bytes);
        } else {
            encoding.encode(done, address, bytes);
        }
        done += bytes;
    }

    /** Copies or reduces the next bytes of a receive into its target. */
    public final void deliver(BoundMemory source, long sourceOffset, int bytes) {
        if (encoding != null) {
            encoding.decode(done, sourceOffset, bytes);
        } else if (reduction == null) {
            BoundMemory.copy(source, sourceOffset, memory, offset + done, bytes);
        } else {
            reduce(reduction, source, sourceOffset, memory, offset + done, bytes);
        }
        done += bytes;
    }

    /** Reduces the next bytes of a receive, and writes the result both to its target and over the bytes that arrived. */
    public final void deliverAndReply(long address, int bytes) {
        Reduction operator = requireNonNull(reduction);
        for (int at = 0, piece; at < bytes; at += piece) {
            piece = (int) fragmentLength(bytes - at, REPLY_PIECE_BYTES);
            reduce(operator, BoundMemory.BY_ADDRESS, address + at, BoundMemory.BY_ADDRESS, address + at, piece);
            BoundMemory.copy(BoundMemory.BY_ADDRESS, address + at, memory, offset + done, piece);
            done += piece;
        }
    }

    private void reduce(Reduction operator, BoundMemory arrived, long from, BoundMemory result, long to, int bytes) {
        if (arrivesLeft) {
            operator.apply(arrived, from, operand, operandOffset + done, result, to, bytes);
        } else {
            operator.apply(operand, operandOffset + done, arrived, from, result, to, bytes);
        }
        if (meanOf > 1) {
            operator.complete(result, to, bytes, meanOf);
        }
    }

    /** Counts bytes that a peer or UCX moved directly. */
    public final void advance(long bytes) {
        done += bytes;
    }

    public final void finish() {
        finished = true;
    }
}
