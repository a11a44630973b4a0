package dev.collectives.internal.transport;

/**
 * The life cycle of a {@link Peer}, as this process sees it.
 *
 * <pre>
 *                          message
 *             NEW ------------------------&gt; ALIVE
 *              |  \                           |
 *   connection |   \  eviction                | connection fails,
 *        fails |    '-------------------.     | or eviction
 *              v                         v    v
 *         DISCONNECTED -------------------&gt; LOST
 *                     message or eviction
 *
 *                          goodbye
 *          any state ---------------------&gt; LEFT
 * </pre>
 *
 * A message can still arrive after the connection has failed, because messages are handled before failures. That is how
 * a goodbye explains the failure that follows it.
 */
enum PeerState {
    /** Nothing has arrived from the peer yet. */
    NEW,
    ALIVE,
    /** The connection failed before anything arrived. The peer may simply have finished, so this is not a loss. */
    DISCONNECTED,
    /** The peer failed after it had been heard from, or it was evicted. */
    LOST,
    /** The peer has said goodbye. */
    LEFT;

    /** What can happen to a peer. */
    enum Event {
        /** A control message or a heartbeat has arrived from the peer. */
        MESSAGE,
        CONNECTION_FAILURE,
        /** This process or another has declared the peer lost. */
        EVICTION,
        GOODBYE
    }

    PeerState after(Event event) {
        return switch (event) {
            case MESSAGE -> this == NEW ? ALIVE : this == DISCONNECTED ? LOST : this;
            case CONNECTION_FAILURE -> this == NEW ? DISCONNECTED : this == ALIVE ? LOST : this;
            case EVICTION -> this == LEFT ? LEFT : LOST;
            case GOODBYE -> LEFT;
        };
    }

    /** A peer that is gone never returns. */
    boolean isGone() {
        return this != NEW && this != ALIVE;
    }
}
