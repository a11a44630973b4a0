package dev.collectives.internal.link;

/** A sending end that copies each fragment into a buffer of its link. */
public interface StagingSender {
    /** Sends the next fragment if there is room, and does what {@link #reap} does. Returns whether anything happened. */
    boolean stage(Transfer transfer, int fragmentBytes);

    /** Takes note of the fragments that have left, and finishes the transfer after the last. Returns whether any had. */
    boolean reap(Transfer transfer);
}
