package dev.collectives;

/**
 * The source, tag and length of a received message.
 *
 * @param count the number of elements received, which may be fewer than the buffer holds
 */
public record Envelope(int source, int tag, long count) {}
