package dev.collectives.internal.engine.exec;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.link.DeviceStages;
import dev.collectives.internal.link.SharingSender;
import dev.collectives.internal.link.SignatureMismatch;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.transport.InboundChannel;
import dev.collectives.internal.transport.OutboundChannel;
import dev.collectives.plan.Blocks;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A step of a plan, or one block of it, bound to byte offsets. It may depend on earlier steps of its phase, and then
 * advances only over the bytes that they are done with.
 */
final class BoundStep extends Transfer {
    /** Local work is done in chunks, so that transfers can advance in between. */
    private static final int LOCAL_CHUNK_BYTES = 64 << 10;

    enum Kind {
        SEND,
        RECEIVE,
        LOCAL
    }

    /** The buffer and offset at which an operand starts. */
    static final class Location {
        /** Null if the step has no such operand. */
        Blocks.@Nullable Buffer buffer;

        long offset;

        void set(Location other) {
            buffer = other.buffer;
            offset = other.offset;
        }
    }

    /** The data that is sent or copied, or the left operand of a local reduction. */
    final Location source = new Location();
    /** The data that is combined with the source or with what arrives. */
    final Location operand = new Location();

    final Location target = new Location();

    Kind kind = Kind.LOCAL;
    int peer;
    boolean incomingIsLeft;
    long bytes;
    /** The index of the plan step that this came from. Bound steps of the same plan step never conflict. */
    int planStep;

    boolean wantsReply;
    /** Whether this is a reply, which its request starts and may finish. */
    boolean isReply;
    /** Whether a later step of the phase writes what this one reads. */
    boolean overwritten;
    /** The previous step on the same channel in the same phase. */
    @Nullable
    BoundStep previous;

    /** The step that sends this one's result back, or that receives the answer to this one, after the phase. */
    @Nullable
    BoundStep reply;

    /** The next send of the same multicast. The first one sends for all of them, if their links allow that. */
    @Nullable
    BoundStep nextOfMulticast;

    @Nullable
    OutboundChannel outbound;

    @Nullable
    InboundChannel inbound;

    BoundMemory localSource = BoundMemory.BY_ADDRESS;

    private @Nullable CompressedStep compressed;
    private @Nullable DeviceStages deviceStages;
    private BoundStep[] predecessors = {};
    private long[] predecessorOffsets = {};
    private int predecessorCount;
    private long typeHash;
    private Role role = Role.ALONE;

    /** What a send does in a multicast. */
    private enum Role {
        UNDECIDED,
        ALONE,
        SENDS_FOR_ALL,
        SENT_BY_FIRST
    }

    CompressedStep compressed() {
        if (compressed == null) {
            compressed = new CompressedStep(this);
        }
        return compressed;
    }

    DeviceStages deviceStages() {
        if (deviceStages == null) {
            deviceStages = new DeviceStages(this);
        }
        return deviceStages;
    }

    void clearPredecessors() {
        predecessorCount = 0;
    }

    /** Keeps this step behind another, whose bytes start {@code offset} bytes after its own. */
    void dependsOn(BoundStep predecessor, long offset) {
        if (predecessorCount == predecessors.length) {
            predecessors = Arrays.copyOf(predecessors, predecessorCount * 2 + 1);
            predecessorOffsets = Arrays.copyOf(predecessorOffsets, predecessors.length);
        }
        predecessors[predecessorCount] = predecessor;
        predecessorOffsets[predecessorCount++] = offset;
    }

    /**
     * Resets the progress to the first byte.
     *
     * @param typeHash what a transfer adds to the call's hash unless it is empty
     */
    void start(long callHash, long typeHash) {
        this.typeHash = typeHash;
        if (role != Role.ALONE || nextOfMulticast != null) {
            role = nextOfMulticast == null ? Role.ALONE : Role.UNDECIDED;
        }
        start(bytes == 0 ? callHash : callHash + typeHash);
    }

    boolean advance() {
        if (previous != null && !previous.isFinished()) {
            return false;
        }
        if (stages() != null) {
            return advanceOnDevice(deviceStages());
        }
        if (outbound != null) {
            return role == Role.ALONE ? outbound.push(this) : multicast();
        }
        if (predecessorCount > 0) {
            limitToMemory(safeBytes());
        }
        return inbound != null ? pull(inbound) : advanceLocally();
    }

    /** The sends of a multicast go alone here, since each has its own downloads. */
    private boolean advanceOnDevice(DeviceStages stages) {
        long safe = safeBytes();
        return (kind == Kind.LOCAL && stages.copiesOnDevice(safe))
                || stages.advance(
                        safe,
                        () -> outbound != null
                                ? outbound.push(this)
                                : inbound != null ? pull(inbound) : advanceLocally());
    }

    private boolean multicast() {
        if (role == Role.UNDECIDED) {
            boolean shared = true;
            for (BoundStep send = this; send != null; send = send.nextOfMulticast) {
                shared &= send.sharingSender() != null;
            }
            for (BoundStep send = nextOfMulticast; send != null; send = send.nextOfMulticast) {
                send.role = shared ? Role.SENT_BY_FIRST : Role.ALONE;
            }
            role = shared ? Role.SENDS_FOR_ALL : Role.ALONE;
            return advance();
        }
        return role == Role.SENDS_FOR_ALL && sendForAll();
    }

    /** A channel that has closed meanwhile has no sender. */
    private boolean sendForAll() {
        for (BoundStep send = nextOfMulticast; send != null; send = send.nextOfMulticast) {
            SharingSender sender = send.sharingSender();
            if (sender == null || !sender.canRepeat()) {
                return false;
            }
        }
        SharingSender first = sharingSender();
        if (first == null || !first.push(this)) {
            return false;
        }
        for (BoundStep send = nextOfMulticast; send != null; send = send.nextOfMulticast) {
            requireNonNull(send.sharingSender()).repeat(first, send);
        }
        return true;
    }

    private @Nullable SharingSender sharingSender() {
        return requireNonNull(outbound).sharing(this);
    }

    private boolean pull(InboundChannel channel) {
        try {
            return channel.pull(this);
        } catch (SignatureMismatch e) {
            // Only an end that has elements adds its type's hash, which must not count as part of the sender's length.
            boolean sentNothing = ((e.sentBytes() + typeHash) & SIGNATURE_MASK) == 0;
            long sent = bytes == 0 ? e.sentBytes() - typeHash : sentNothing ? 0 : e.sentBytes();
            throw new SignatureMismatch(e.peerId(), this, signature() - length() + sent);
        }
    }

    private long safeBytes() {
        long safe = bytes;
        for (int i = 0; i < predecessorCount; i++) {
            long settled = predecessors[i].settledBytes();
            if (settled < predecessors[i].bytes) {
                safe = Math.min(safe, Math.max(0, predecessorOffsets[i] + settled));
            }
        }
        return safe;
    }

    private boolean advanceLocally() {
        int part = (int) fragmentLength(writable(), LOCAL_CHUNK_BYTES);
        if (part > 0) {
            deliver(localSource, source.offset + done(), part);
        }
        if (remaining() == 0) {
            finish();
        }
        return part > 0;
    }
}
