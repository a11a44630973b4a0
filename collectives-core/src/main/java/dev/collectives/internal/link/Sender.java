package dev.collectives.internal.link;

/** The sending end of a channel. Transfers arrive in order, and it takes one at a time, until that is finished. */
public interface Sender {

    /** Moves a transfer on as far as it can at once, and tells whether anything happened. */
    boolean push(Transfer transfer);

    /** Gives up any transfer under way. From now on, no read of its memory counts at the peer. */
    void close();
}
