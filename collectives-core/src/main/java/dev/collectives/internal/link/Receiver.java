package dev.collectives.internal.link;

/** The receiving end of a channel. It takes one transfer at a time, until that is finished. */
public interface Receiver {

    /**
     * Moves a transfer on as far as it can at once, and tells whether anything happened.
     *
     * @throws SignatureMismatch if the next message is for another call, before the transfer finishes
     */
    boolean pull(Transfer transfer);

    /** Gives up any transfer under way. */
    void close();
}
