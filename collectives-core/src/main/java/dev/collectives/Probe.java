package dev.collectives;

/**
 * Describes a message that has come, and that has not been received.
 *
 * @param bytes its length. A probe does not know the type in which the receiver will count
 */
public record Probe(int source, int tag, long bytes) {}
