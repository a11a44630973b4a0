package dev.collectives.internal.link;

/** What the sending and the receiving end of a channel have in common. */
public interface ChannelEnd {
    /**
     * Closes this end, and abandons any transfer in progress. Once a sending end has closed, the peer accepts no read
     * of that transfer's memory.
     */
    void close();

    /** Returns whether the network may still access a user's memory, although this end is closed. */
    default boolean holdsUserMemory() {
        return false;
    }
}
