package dev.collectives.internal.wire;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages by which a group's survivors agree on what follows it. Ranks are the group's. */
public sealed interface Deliberation extends ControlMessage {
    /** How many such agreements the group has had before. */
    int round();

    /** Why a rank takes part. The ordinals are on the wire. */
    enum Purpose {
        SHRINK,
        RECOVER,
        /** To take in the spares that are there, without waiting for more. */
        GROW,
        /** Its elastic job has returned. */
        FINISH
    }

    /**
     * To the chair, a vote. From the chair, a request for one.
     *
     * @param lost the ranks that the sender will never talk to again
     * @param port the sender's number for the next group
     * @param accepted the last proposal that it has accepted, from the rank {@code acceptedFrom}
     */
    record Ballot(
            int round,
            List<Integer> lost,
            Purpose purpose,
            int port,
            int acceptedFrom,
            @Nullable Outcome accepted) implements Deliberation {}

    /** Whom the chair is waiting for, so that a timeout can name them. */
    record Awaiting(int round, List<Integer> ranks) implements Deliberation {}

    record Proposal(int round, List<Integer> lost, Outcome outcome) implements Deliberation {}

    record Acceptance(int round) implements Deliberation {}

    record Decision(int round, Outcome outcome) implements Deliberation {}
}
