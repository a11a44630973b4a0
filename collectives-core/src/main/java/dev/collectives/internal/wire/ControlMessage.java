package dev.collectives.internal.wire;

import java.util.List;
import java.util.UUID;

/**
 * A message between ranks that is not payload. These travel as UCX active messages, so a stuck call does not hold them
 * up.
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
public sealed interface ControlMessage
        permits ConsensusMessage,
                ControlMessage.Open,
                ControlMessage.Opened,
                ControlMessage.Closed,
                ControlMessage.Attach,
                ControlMessage.Attached,
                ControlMessage.Detach,
                ControlMessage.Abort,
                ControlMessage.Left,
                ControlMessage.StatusRequest,
                ControlMessage.StatusReply,
                ControlMessage.Goodbye,
                ControlMessage.Lost,
                ControlMessage.Departed,
                ControlMessage.FlightRecordRequest,
                ControlMessage.FlightRecordReply,
                ControlMessage.JobSignal,
                ControlMessage.Unknown,
                ControlMessage.Invitation {

    /** Returns whether the sender waits for an answer from a group, and so must be told if that group is closed. */
    default boolean expectsReply() {
        return switch (this) {
            case Open _, StatusRequest _, ConsensusMessage.Promise _, ConsensusMessage.Proposal _ -> true;
            case Abort abort -> !abort.settled();
            default -> false;
        };
    }

    /**
     * Asks to open a channel from the sender to the receiver.
     *
     * @param channel the sender's number for the channel
     * @param ring the memory that the receiver may attach, if there is any: a ring, or the pool that holds it
     * @param fallbackReason why there is no ring, if the sender wanted one
     */
    record Open(
            int trafficClass,
            int channel,
            RemoteMemory ring,
            int cells,
            int ringBytes,
            String fallbackReason,
            PoolPlace place)
            implements ControlMessage {
        public Open(int trafficClass, int channel, RemoteMemory ring, int cells, int ringBytes, String fallbackReason) {
            this(trafficClass, channel, ring, cells, ringBytes, fallbackReason, PoolPlace.NONE);
        }

        public Open withRing(RemoteMemory offered, PoolPlace within) {
            return new Open(trafficClass, channel, offered, cells, ringBytes, fallbackReason, within);
        }
    }

    /** Where a ring lies in its sender's pool. */
    record PoolPlace(long poolBytes, long offset) {
        /** The ring has memory of its own. */
        public static final PoolPlace NONE = new PoolPlace(0, 0);

        public boolean exists() {
            return poolBytes > 0;
        }
    }

    /**
     * Answers {@link Open}.
     *
     * @param stream {@link #RING}, {@link #REFUSED}, or the number that the channel's UCX tags start with
     * @param fallbackReason why the channel has no ring, if either rank wanted one
     * @param probe a page of the answering rank. The other rank keeps the ring only if it can map this page
     */
    record Opened(int channel, int stream, String fallbackReason, RemoteMemory probe) implements ControlMessage {
        public static final int RING = -1;
        public static final int REFUSED = -2;

        public Opened withFallbackReason(String reason) {
            return new Opened(channel, stream, reason, probe);
        }
    }

    /** Says that the sender has closed a UCX channel, and how many messages it sent there. */
    record Closed(int stream, long messages) implements ControlMessage {}

    /** Asks the receiver to map a shared buffer. Zero-copy messages then name the buffer by its slot. */
    record Attach(int slot, long address, long bytes, byte[] key) implements ControlMessage {}

    /** Answers {@link Attach}. */
    record Attached(int slot, boolean succeeded) implements ControlMessage {}

    /** Says that the sender has closed a shared buffer, so the receiver must unmap it. */
    record Detach(int slot) implements ControlMessage {}

    /**
     * Says that a group has failed.
     *
     * @param settled false if this is only a proposed cause, which the receiver must settle as the coordinator
     */
    record Abort(boolean settled, int kind, List<Integer> ranks, String message) implements ControlMessage {}

    /**
     * Says that the sender has closed a group after this many calls. The count is {@link #UNKNOWN} if the sender no
     * longer knows the group.
     */
    record Left(long calls) implements ControlMessage {
        public static final long UNKNOWN = -1;
    }

    /** Asks for a {@link StatusReply} about a group's calls up to a sequence number. */
    record StatusRequest(long sequence) implements ControlMessage {}

    /** Says how many calls the sender has entered, and lists the last few up to the requested one. */
    record StatusReply(long entered, List<PastCall> calls) implements ControlMessage {}

    /**
     * Says that the sender is closing its world. As an answer, it confirms that the sender has read everything before
     * the goodbye.
     */
    record Goodbye(boolean isAnswer) implements ControlMessage {}

    /** Says that a process has been declared lost. It may be the receiver itself. */
    record Lost(UUID incarnationId, String reason) implements ControlMessage {}

    /** Says that a third process has said goodbye. */
    record Departed(UUID incarnationId) implements ControlMessage {}

    /** Offers a spare a rank in a new epoch. The members are in the order of the slots. */
    record Invitation(long epoch, int fullSize, List<RankSlot> slots, List<MemberRecord> members)
            implements ControlMessage {}

    /** Asks a process for a {@link FlightRecordReply}. */
    record FlightRecordRequest(int id) implements ControlMessage {}

    /** Carries the logs of the sender's groups, and the time on its clock when it wrote them. */
    record FlightRecordReply(int id, long clock, List<GroupLog> groups) implements ControlMessage {}

    /** Wakes a rank for a round of jobs. */
    record JobSignal(long round) implements ControlMessage {}

    /** Memory that a peer on the same host may attach: its address in the owning process, and UCX's remote key. */
    record RemoteMemory(long address, byte[] key) {
        public static final RemoteMemory NONE = new RemoteMemory(0, new byte[0]);

        public boolean exists() {
            return key.length > 0;
        }
    }

    /** A message of a later release. This release skips it. */
    record Unknown(int kind) implements ControlMessage {}

    /** An entry of a {@link StatusReply}. */
    record PastCall(long sequence, long hash, String description) {}
}
