package dev.collectives.internal.link;

/** A receiving end that lets the caller read a short message in place, with no transfer. See {@link CellSender}. */
public interface CellReceiver extends Receiver {

    /** Returns whether the next message has come. */
    boolean hasMessage();

    /** Returns the address of the next message if it has come, lies in its cell and has this length, and otherwise 0. */
    long peekCell(int bytes);

    /** Gives the cell that {@link #peekCell} has found back to the sender. */
    void consumeCell(int bytes);
}
