package dev.collectives.internal.link;

import dev.collectives.internal.memory.Memory;
import dev.collectives.internal.memory.Reduction;
import org.jspecify.annotations.Nullable;

/** Bytes to send to a peer or to receive from one, and how far that has come. It is used again and again. */
public class Transfer {
    /** The bits of a signature that every link carries. */
    public static final long SIGNATURE_MASK = (1L << 40) - 1;

    /** What a selector last chose for it, and for what. */
    static final class Choice {
        int key;
        long length;

        @Nullable
        ProtocolSelector<?> selector;

        @Nullable
        SendProtocol<?> protocol;

        int fragmentBytes;
    }

    final Choice choice = new Choice();

    private Memory memory = Memory.BY_ADDRESS;
    private long offset;
    private long length;
    private int unit = 1;

    private @Nullable Reduction reduction;
    private Memory operand = Memory.BY_ADDRESS;
    private long operandOffset;
    private boolean arrivesLeft;
    private boolean overwritten;

    private int manner = SendKey.BLOCKING;
    private boolean mustCopy;
    private long signature;
    private long done;
    private long limit;
    private boolean finished;

    /** Names the source or the target: {@code length} bytes, of elements of {@code unit} bytes, which are never split. */
    public final void bind(Memory memory, long offset, long length, int unit) {
        this.memory = memory;
        this.offset = offset;
        this.length = length;
        this.unit = unit;
        reduction = null;
        overwritten = false;
    }

    /** Makes a receive combine what arrives with an operand, on the way to its target. */
    public final void reduceOnArrival(Reduction reduction, Memory operand, long operandOffset, boolean arrivesLeft) {
        this.reduction = reduction;
        this.operand = operand;
        this.operandOffset = operandOffset;
        this.arrivesLeft = arrivesLeft;
    }

    /** Says that a write waits for this send's source. Holding the source until the peer has read it could deadlock. */
    public final void markOverwritten() {
        overwritten = true;
    }

    /** Starts from the first byte. The length goes into the signature, so the two ends are checked for that too. */
    public final void start(long callHash) {
        signature = (callHash + length) & SIGNATURE_MASK;
        done = 0;
        limit = length;
        finished = false;
        mustCopy = false;
    }

    /** Says what kind of call it is a part of. */
    public final void serve(boolean reduces, boolean blocking) {
        manner = (reduces ? SendKey.REDUCES : 0) | (blocking ? SendKey.BLOCKING : 0);
    }

    /** Has a send selected again, as one whose memory can only be copied. If it has sent anything, that aborts it. */
    public final void fallBackToCopy() {
        if (done > 0) {
            throw new IllegalStateException("A transfer cannot change its protocol once it has sent something");
        }
        mustCopy = true;
    }

    /** The index of a send's {@link SendKey}. */
    final int key() {
        SendKey.MemoryKind kind = !memory.isPinned() || overwritten || mustCopy
                ? SendKey.MemoryKind.UNPINNED
                : memory.allocation() == null ? SendKey.MemoryKind.PINNED : SendKey.MemoryKind.SHARED;
        return SendKey.index(kind, memory.isFlat(), manner);
    }

    /** Holds a receive back: it may write only so many bytes from its start. */
    public final void limitTo(long bytes) {
        limit = bytes;
    }

    public final Memory memory() {
        return memory;
    }

    public final long signature() {
        return signature;
    }

    public final long length() {
        return length;
    }

    /** The bytes that have been written, or that a send no longer needs. */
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

    /** The most whole elements in so many bytes, but at least one element; and no more than {@code available}. */
    public final long fragment(long available, int most) {
        return available <= most ? available : Math.max(unit, most - most % unit);
    }

    /** Whether a peer or UCX may use the memory itself, from {@link #address}, until the transfer is finished. */
    public final boolean isExposable() {
        return memory.isPinned() && !overwritten && reduction == null && limit == length;
    }

    public final long address() {
        return memory.address() + offset;
    }

    /** Copies a send's next bytes out. */
    public final void copyTo(long address, long bytes) {
        Memory.copy(memory, offset + done, Memory.BY_ADDRESS, address, bytes);
        done += bytes;
    }

    /** Stores or combines a receive's next bytes. */
    public final void deliver(Memory source, long sourceOffset, int bytes) {
        if (reduction == null) {
            Memory.copy(source, sourceOffset, memory, offset + done, bytes);
        } else if (arrivesLeft) {
            reduction.apply(source, sourceOffset, operand, operandOffset + done, memory, offset + done, bytes);
        } else {
            reduction.apply(operand, operandOffset + done, source, sourceOffset, memory, offset + done, bytes);
        }
        done += bytes;
    }

    /** Counts bytes that a peer or UCX moved by itself. */
    public final void advance(long bytes) {
        done += bytes;
    }

    public final void finish() {
        finished = true;
    }
}
