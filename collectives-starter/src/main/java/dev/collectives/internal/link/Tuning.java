package dev.collectives.internal.link;

/**
 * Sizes, in bytes, that shape the data path. Tests shrink them to reach every boundary with little data.
 *
 * @param ringCells messages that a ring holds; a power of two
 * @param ringBytes payload that a ring holds; at least the largest element
 * @param ringFragment the most that one message of a ring carries
 * @param lendFrom the least that is lent and not copied
 * @param ucxFragment the most that one UCX message carries; at least the largest element, and equal on all ranks
 * @param segment how much of a long call runs at once; equal on all ranks
 */
public record Tuning(int ringCells, int ringBytes, int ringFragment, int lendFrom, int ucxFragment, int segment) {

    public static final Tuning DEFAULT = new Tuning(64, 1 << 20, 32 << 10, 4 << 10, 256 << 10, 1 << 20);
}
