package dev.collectives.internal.wire;

import java.util.List;
import java.util.UUID;

/** What ranks say to each other beside the payload. It travels as UCX active messages, which pass a stuck call. */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
public sealed interface ControlMessage
        permits Deliberation,
                ControlMessage.Open,
                ControlMessage.Opened,
                ControlMessage.Closed,
                ControlMessage.Attach,
                ControlMessage.Attached,
                ControlMessage.Detach,
                ControlMessage.Abort,
                ControlMessage.Left,
                ControlMessage.Inquiry,
                ControlMessage.Report,
                ControlMessage.Goodbye,
                ControlMessage.Lost,
                ControlMessage.Departed,
                ControlMessage.RecordsWanted,
                ControlMessage.Records,
                ControlMessage.Summons,
                ControlMessage.Unknown,
                ControlMessage.Invitation {

    /**
     * The sender wants a channel to the receiver.
     *
     * @param channel the sender's number for it
     * @param ring what the receiver may attach
     * @param noRing why there is none, if the sender wanted one
     */
    record Open(int lane, int channel, Mapping ring, int cells, int ringBytes, String noRing)
            implements ControlMessage {}

    /**
     * The answer to {@link Open}.
     *
     * @param stream {@link #RING}, {@link #REFUSED}, or the number that the channel's UCX tags start with
     * @param noRing why the ring could not be attached, if one was offered
     * @param probe memory of the receiver's that the sender must be able to map, if it is to keep the ring
     */
    record Opened(int channel, int stream, String noRing, Mapping probe) implements ControlMessage {
        public static final int RING = -1;
        public static final int REFUSED = -2;
    }

    /** A UCX channel has ended, after so many messages. */
    record Closed(int stream, long messages) implements ControlMessage {}

    /** The sender would like to lend from a shared buffer, which it will name by its slot. */
    record Attach(int slot, long address, long bytes, byte[] key) implements ControlMessage {}

    record Attached(int slot, boolean succeeded) implements ControlMessage {}

    record Detach(int slot) implements ControlMessage {}

    /**
     * A group is broken.
     *
     * @param settled false for a proposal, which the receiver is to settle
     */
    record Abort(boolean settled, int kind, List<Integer> ranks, String message) implements ControlMessage {}

    /** The sender has closed a group after so many calls, or after {@link #UNKNOWN} many that involved no channel to us. */
    record Left(long calls) implements ControlMessage {
        public static final long UNKNOWN = -1;
    }

    /** Asks for a {@link Report} on a group's calls up to a sequence number. */
    record Inquiry(long sequence) implements ControlMessage {}

    /** How many calls the sender has entered, and the last few up to the one asked for. */
    record Report(long entered, List<PastCall> calls) implements ControlMessage {}

    /** The sender is closing its world; or, as an answer, has read all that came before a goodbye. */
    record Goodbye(boolean isAnswer) implements ControlMessage {}

    /** A process is lost to the whole world. It may be the receiver. */
    record Lost(UUID token, String reason) implements ControlMessage {}

    /** Another process has said goodbye. */
    record Departed(UUID token) implements ControlMessage {}

    /** Offers a spare its seat in a new epoch. The records are those of the seats, in order. */
    record Invitation(long epoch, int fullSize, List<Seat> seats, List<MemberRecord> members)
            implements ControlMessage {}

    /** Asks a process for its {@link Records}. */
    record RecordsWanted(int id) implements ControlMessage {}

    /** The logs of a process's groups, and its clock's reading when it wrote them. */
    record Records(int id, long clock, List<GroupLog> groups) implements ControlMessage {}

    /** Wakes a rank for a round of jobs. */
    record Summons(long round) implements ControlMessage {}

    /** Memory that a peer on the same host may attach: its address in its owner, and UCX's key. */
    record Mapping(long address, byte[] key) {
        public static final Mapping NONE = new Mapping(0, new byte[0]);

        public boolean exists() {
            return key.length > 0;
        }
    }

    /** A message of a later release, which is skipped. */
    record Unknown(int kind) implements ControlMessage {}

    /** An entry of a {@link Report}. */
    record PastCall(long sequence, long hash, String description) {}
}
