package dev.collectives.internal.link;

/** The sending end of a channel. Transfers arrive in order. The caller must finish one before it passes the next. */
public interface Sender extends ChannelEnd {

    /** Advances a transfer as far as it can without blocking, and returns whether anything happened. */
    boolean push(Transfer transfer);
}
