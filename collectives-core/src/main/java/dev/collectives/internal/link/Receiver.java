package dev.collectives.internal.link;

/** The receiving end of a channel. The caller must finish one transfer before it passes the next. */
public interface Receiver extends ChannelEnd {

    /**
     * Advances a transfer as far as it can without blocking, and returns whether anything happened.
     *
     * @throws SignatureMismatch if the next message belongs to another call. The transfer is then left unfinished
     */
    boolean pull(Transfer transfer);
}
