package dev.collectives.internal.link;

/** What the sending and the receiving end of a channel have in common. */
public interface ChannelEnd {
    /**
     * Closes this end, and abandons any transfer in progress. Once a sending end has closed, the peer accepts no read
     * of that transfer's memory.
     */
    void close();

    /** Returns whether a peer or the network may access a user's memory. The network may even after this end has closed. */
    default boolean holdsUserMemory() {
        return false;
    }

    /**
     * Says whether this rank sleeps on its {@link ControlLink}. A link whose traffic is no event of that must then have the peer
     * cause one.
     */
    default void setSleeping(boolean sleeping) {}
}
