package dev.collectives.internal.transport;

import dev.collectives.internal.wire.ControlFrame;

/**
 * Takes control messages that belong to a higher layer and to no open group. It runs under the engine's lock.
 *
 * @see Transport#addHandler
 */
@FunctionalInterface
public interface ControlHandler {
    /** Returns true if it has consumed the frame, which then reaches no other handler and no group. */
    boolean handle(Peer sender, ControlFrame frame);
}
