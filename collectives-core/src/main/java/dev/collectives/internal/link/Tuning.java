package dev.collectives.internal.link;

import java.util.List;
import java.util.stream.IntStream;

/**
 * The bounds within which costs shape the data path. Sizes are in bytes. Tests shrink them to reach every boundary with little data.
 *
 * @param ringCells messages that a ring holds; a power of two
 * @param ringBytes payload that a ring holds; at least the largest element
 * @param ringFragment the most that one message of a ring carries
 * @param lendFromUse the call in which a shared buffer is first offered to a peer. Attaching it costs about 20 warm reads
 * @param ucxFragment the most that one UCX message carries; at least the largest element, and equal on all ranks
 * @param segments how much of a long call may run at once; equal on all ranks
 */
public record Tuning(
        int ringCells, int ringBytes, int ringFragment, int lendFromUse, int ucxFragment, List<Integer> segments) {
    public static final Tuning DEFAULT =
            new Tuning(64, 1 << 20, 128 << 10, 3, 256 << 10, List.of(1 << 20, 4 << 20, 16 << 20));

    private static final int SHORTEST_FRAGMENT = 4096;

    /** Halves of the largest, and their halves, from short to long. All are whole cache lines. */
    public static IntStream fragmentsUpTo(int largest) {
        return IntStream.iterate(
                        largest, bytes -> bytes == largest || bytes >= SHORTEST_FRAGMENT, bytes -> (bytes / 2) & -64)
                .sorted();
    }
}
