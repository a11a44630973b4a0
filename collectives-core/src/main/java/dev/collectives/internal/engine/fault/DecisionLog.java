package dev.collectives.internal.engine.fault;

import dev.collectives.internal.transport.ControlHandler;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.wire.ConsensusMessage;
import dev.collectives.internal.wire.ConsensusMessage.Decision;
import dev.collectives.internal.wire.ControlFrame;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/**
 * Keeps the latest decision of each recent group, and answers with it when a rank asks about that round. A rank that missed
 * the decision may ask after this rank has closed the group.
 */
public final class DecisionLog implements ControlHandler {
    private static final int CAPACITY = 256;

    private final SequencedMap<Integer, Decision> byContextId = new LinkedHashMap<>();

    void add(int contextId, Decision decision) {
        byContextId.putLast(contextId, decision);
        if (byContextId.size() > CAPACITY) {
            byContextId.pollFirstEntry();
        }
    }

    /** Consumes every consensus message of a round that is decided. */
    @Override
    public boolean handle(Peer sender, ControlFrame frame) {
        if (!(frame.message() instanceof ConsensusMessage message)) {
            return false;
        }
        Decision decision = byContextId.get(frame.contextId());
        if (decision == null || decision.round() != message.round()) {
            return false;
        }
        if (message.expectsReply()) {
            sender.reply(frame, decision);
        }
        return true;
    }
}
