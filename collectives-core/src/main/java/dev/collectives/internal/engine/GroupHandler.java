package dev.collectives.internal.engine;

import dev.collectives.internal.wire.ControlMessage;

/** Lets a higher layer run its own protocol on a group. The engine calls it under its lock, so it must not block. */
public interface GroupHandler {
    /** Takes a control message of a kind that the engine does not know. */
    void received(int rank, ControlMessage message);

    /** Is called when the group has failed, and when this rank leaves it. */
    void stopped();
}
