package dev.collectives.internal.link;

/**
 * A sending end whose fragments other ends of this rank can send too, without copying them again. It keeps each fragment
 * until all of their receivers have read it.
 */
public interface SharingSender extends Sender {

    /** Returns whether a transfer would be sent in fragments that can be shared, one for each {@link #push}. */
    boolean shares(Transfer transfer);

    /** Returns whether {@link #repeat} is possible now. */
    boolean canRepeat();

    /** Sends the fragment that {@code first} has just sent, as the next part of a transfer of the same bytes. */
    void repeat(SharingSender first, Transfer transfer);
}
