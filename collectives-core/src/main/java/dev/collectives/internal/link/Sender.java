package dev.collectives.internal.link;

/** The sending end of a channel. Transfers arrive in order. The caller must finish one before it passes the next. */
public interface Sender {

    /** Advances a transfer as far as it can without blocking, and returns whether anything happened. */
    boolean push(Transfer transfer);

    /**
     * Closes this end, and abandons any transfer in progress. The peer accepts no later read of that transfer's memory.
     */
    void close();
}
