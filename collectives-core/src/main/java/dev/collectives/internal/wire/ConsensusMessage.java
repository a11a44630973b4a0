package dev.collectives.internal.wire;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The Paxos messages by which a group's survivors agree on the group that follows it. All ranks are those of the old
 * group.
 */
public sealed interface ConsensusMessage extends ControlMessage {
    /** Returns how many agreements the group completed before this one. */
    int round();

    /** Why a rank takes part. The ordinals are on the wire. */
    enum Purpose {
        SHRINK,
        RECOVER,
        /** The rank wants to add the spares that are present, without waiting for more. */
        GROW,
        /** The rank's elastic job has returned. */
        FINISH
    }

    /**
     * Sent to the coordinator, this is Paxos's phase 1b message. Sent by the coordinator, it asks for one.
     *
     * @param lost the ranks that the sender will never communicate with again
     * @param contextId the sender's context id for the next group
     * @param accepted the last proposal that the sender accepted, which came from the rank {@code acceptedFrom}
     */
    record Promise(
            int round,
            List<Integer> lost,
            Purpose purpose,
            int contextId,
            int acceptedFrom,
            @Nullable Outcome accepted) implements ConsensusMessage {}

    /** Lists the ranks that the coordinator is waiting for, so that a timeout can name them. */
    record Awaiting(int round, List<Integer> ranks) implements ConsensusMessage {}

    /** Paxos's phase 2a message, in which the coordinator proposes an outcome. */
    record Proposal(int round, List<Integer> lost, Outcome outcome) implements ConsensusMessage {}

    /** Paxos's phase 2b message, in which a rank accepts the proposal. */
    record Accepted(int round) implements ConsensusMessage {}

    /** Announces the outcome that was chosen. */
    record Decision(int round, Outcome outcome) implements ConsensusMessage {}
}
