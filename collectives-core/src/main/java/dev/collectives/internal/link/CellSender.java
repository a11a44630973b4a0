package dev.collectives.internal.link;

/**
 * A sending end that lets the caller write a message of up to 48 bytes in place, with no transfer. The receiver takes it
 * for a transfer whose call's hash is 0. No transfer may be in progress.
 */
public interface CellSender extends Sender {

    /** Returns the address at which to write the next message, or 0 if there is no room now. */
    long freeCell();

    /** Sends what was written to the free cell. */
    void publishCell(int bytes);
}
