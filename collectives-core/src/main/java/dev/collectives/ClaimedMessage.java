package dev.collectives;

/** A message that no other receive or probe can match any more. Receive it, since its sender may wait for that. */
public interface ClaimedMessage {
    Probe probe();

    /**
     * Starts to receive the message, as an {@link CollectiveTemplate#async} receive does.
     *
     * @throws IllegalStateException if that has been done before
     */
    CollectiveRequest receive(TypedBuffer data);
}
