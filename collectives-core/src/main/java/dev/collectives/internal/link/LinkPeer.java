package dev.collectives.internal.link;

import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.MemberRecord;

/** What a link needs to know of the process at the other end. */
public interface LinkPeer {
    /** Returns this process's number for the peer. Ids are small, and never change. */
    int id();

    MemberRecord member();

    /** Returns whether both processes have a feature. */
    boolean shares(Feature feature);

    TrafficCounters traffic();

    /** Returns whether the peer has left or failed. */
    boolean isGone();

    /**
     * Returns whether the peer's process has certainly ended. One that is gone may be only paused, or may have closed its
     * world while an operator was reading a ring.
     */
    boolean hasExited();

    /** Sends a control message that concerns no group. */
    void send(ControlMessage message);

    /** Causes an event on the peer's {@link ControlLink}, without allocating. */
    void wake();
}
