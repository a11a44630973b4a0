package dev.collectives.internal.link;

import java.util.List;
import java.util.stream.IntStream;

/**
 * The sizes that bound the data path, in bytes. The cost model chooses within them. Tests shrink them, to reach every
 * boundary with little data.
 *
 * @param ringCells how many messages a ring holds; a power of two
 * @param ringBytes how much payload a ring holds; at least the largest element
 * @param ringFragment the largest payload of one message in a ring
 * @param zeroCopyFromUse the use of a shared buffer at which a peer is first asked to attach it. Attaching costs as
 *     much as about 20 warm reads
 * @param ucxFragment the largest payload of one UCX message; at least the largest element, and equal on all ranks
 * @param segments the sizes into which a long call may be cut; equal on all ranks
 */
public record Tuning(
        int ringCells, int ringBytes, int ringFragment, int zeroCopyFromUse, int ucxFragment, List<Integer> segments) {
    public static final Tuning DEFAULT =
            new Tuning(64, 1 << 20, 128 << 10, 3, 256 << 10, List.of(1 << 20, 4 << 20, 16 << 20));

    private static final int MIN_FRAGMENT_BYTES = 4096;

    /**
     * Returns the fragment sizes to consider, in ascending order: the largest, and its repeated halves down to 4 KiB,
     * rounded down to whole cache lines.
     */
    public static IntStream fragmentsUpTo(int largest) {
        return IntStream.iterate(
                        largest, bytes -> bytes == largest || bytes >= MIN_FRAGMENT_BYTES, bytes -> (bytes / 2) & -64)
                .sorted();
    }
}
