package dev.collectives.internal.link;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.TransferCosts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * The properties of a send, apart from its length and its link, that decide its protocol.
 *
 * @param reduces whether the send belongs to a reduction, in which case the receiver probably reduces it on arrival
 * @param runBytes the least that the runs of scattered, pinned memory hold on average. It is 0 for other memory
 */
@SuppressWarnings("EnumOrdinal") // The index finds a table without a lookup.
public record SendKey(MemoryKind memory, boolean contiguous, boolean reduces, boolean blocking, int runBytes) {
    private static final int RUNS_SHIFT = 3;
    private static final int MEMORY_SHIFT = 5;

    /** The classes of run length that have a table of their own. */
    private static final int[] RUN_BYTES = {0, 1 << 10, 8 << 10, 64 << 10};

    static final int COUNT = MemoryKind.values().length << MEMORY_SHIFT;
    static final int REDUCES = 2;
    static final int BLOCKING = 1;
    private static final int CONTIGUOUS = 4;

    /**
     * What a link may do with the sender's memory. "Pinned" means that the memory cannot move or be freed during the
     * call, not that it is page-locked. Reports print these names.
     */
    public enum MemoryKind {
        /**
         * The link may only copy it. This covers the heap, memory that can be freed during the call, and memory that
         * the same phase overwrites.
         */
        UNPINNED,
        /** A confined segment, which the link may also pass to UCX. */
        PINNED,
        /** A shared buffer, which a peer on this host may also read in place. */
        SHARED,
        /** Memory on a GPU. It counts as contiguous only if it can be handed over whole, by its address. */
        DEVICE
    }

    public SendKey(MemoryKind memory, boolean contiguous, boolean reduces, boolean blocking) {
        this(memory, contiguous, reduces, blocking, 0);
    }

    static int index(MemoryKind memory, boolean contiguous, int flags) {
        return memory.ordinal() << MEMORY_SHIFT | (contiguous ? CONTIGUOUS : 0) | flags;
    }

    /** Scattered host memory counts as pinned only if its runs are long enough for a link to take them one by one. */
    static int indexOfScattered(long pinnedRunBytes, int flags) {
        int runs = classOf(pinnedRunBytes);
        return index(runs == 0 ? MemoryKind.UNPINNED : MemoryKind.PINNED, false, flags) | runs << RUNS_SHIFT;
    }

    private static int classOf(long runBytes) {
        int runs = RUN_BYTES.length - 1;
        while (runBytes < RUN_BYTES[runs]) {
            runs--;
        }
        return runs;
    }

    static SendKey of(int index) {
        return new SendKey(
                MemoryKind.values()[index >> MEMORY_SHIFT],
                (index & CONTIGUOUS) != 0,
                (index & REDUCES) != 0,
                (index & BLOCKING) != 0,
                RUN_BYTES[(index >> RUNS_SHIFT) % RUN_BYTES.length]);
    }

    int index() {
        return index(memory, contiguous, (reduces ? REDUCES : 0) | (blocking ? BLOCKING : 0))
                | classOf(runBytes) << RUNS_SHIFT;
    }

    /** Returns the keys that a send can have. */
    public static List<SendKey> possible() {
        return IntStream.range(0, COUNT)
                .mapToObj(SendKey::of)
                .filter(key -> key.runBytes > 0
                        ? !key.contiguous && key.memory == MemoryKind.PINNED
                        : key.contiguous || key.memory == MemoryKind.UNPINNED || key.memory == MemoryKind.DEVICE)
                .toList();
    }

    public String describe() {
        return String.join(
                ", ",
                contiguous
                        ? memory.name().toLowerCase(Locale.ROOT)
                        : memory == MemoryKind.DEVICE
                                ? "scattered device"
                                : runBytes > 0 ? "pinned runs of " + (runBytes >> 10) + "K" : "scattered",
                reduces ? "reduce" : "copy",
                blocking ? "blocking" : "async");
    }

    /** Estimates the sender's time to copy its data into the library's memory. */
    public Estimate packCost(TransferCosts costs) {
        return Estimate.of(contiguous ? "copy" : "gather", 0, costs.perByteCopied() * (contiguous ? 1 : 2));
    }

    /**
     * Estimates the receiver's time. The sender does not know the receiver's memory, and assumes that it is like its
     * own.
     */
    public Estimate receiveCost(TransferCosts costs, double perByteFetched) {
        List<Estimate> steps = new ArrayList<>(List.of(Estimate.of("read", 0, perByteFetched)));
        if (reduces) {
            steps.add(Estimate.of("reduce", 0, costs.perByteReduced()));
        }
        if (!contiguous) {
            steps.add(Estimate.of("scatter", 0, costs.perByteCopied()));
        }
        return Estimate.sum("receiver", steps);
    }
}
