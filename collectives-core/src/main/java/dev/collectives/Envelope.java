package dev.collectives;

/**
 * Who sent a message that was received.
 *
 * @param count the elements that came, which may be fewer than the buffer holds
 */
public record Envelope(int source, int tag, long count) {}
