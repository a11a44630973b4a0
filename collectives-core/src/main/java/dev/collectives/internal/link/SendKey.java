package dev.collectives.internal.link;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.TransferCosts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * All besides its size and link that the choice of a send's protocol depends on.
 *
 * @param reduces whether its call reduces, so that the receiver is likely to
 */
@SuppressWarnings("EnumOrdinal") // The index finds a table without a lookup.
public record SendKey(MemoryKind memory, boolean contiguous, boolean reduces, boolean blocking) {
    static final int COUNT = MemoryKind.values().length << 3;
    static final int REDUCES = 2;
    static final int BLOCKING = 1;
    private static final int CONTIGUOUS = 4;

    /** What a link may do with the sender's memory. */
    public enum MemoryKind {
        /** Only copy it: the heap, memory that can be freed under the call, and any that the same phase overwrites. */
        UNPINNED,
        /** Also hand it to UCX: a confined segment. */
        PINNED,
        /** Also lend it: a shared buffer. */
        SHARED
    }

    static int index(MemoryKind memory, boolean contiguous, int manner) {
        return memory.ordinal() << 3 | (contiguous ? CONTIGUOUS : 0) | manner;
    }

    static SendKey of(int index) {
        return new SendKey(
                MemoryKind.values()[index >> 3],
                (index & CONTIGUOUS) != 0,
                (index & REDUCES) != 0,
                (index & BLOCKING) != 0);
    }

    int index() {
        return index(memory, contiguous, (reduces ? REDUCES : 0) | (blocking ? BLOCKING : 0));
    }

    /** Those that a send can have: memory that is not contiguous is always copied. */
    public static List<SendKey> possible() {
        return IntStream.range(0, COUNT)
                .mapToObj(SendKey::of)
                .filter(key -> key.contiguous || key.memory == MemoryKind.UNPINNED)
                .toList();
    }

    public String describe() {
        return String.join(
                ", ",
                contiguous ? memory.name().toLowerCase(Locale.ROOT) : "scattered",
                reduces ? "reduce" : "copy",
                blocking ? "blocking" : "async");
    }

    /** The sender's copy of its data into library memory. */
    public Estimate packing(TransferCosts costs) {
        return Estimate.of(contiguous ? "copy" : "gather", 0, costs.perByteCopied() * (contiguous ? 1 : 2));
    }

    /** Plays the receiver's side, as if its memory were like the sender's. */
    public Estimate receiving(TransferCosts costs, double perByteFetched) {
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
