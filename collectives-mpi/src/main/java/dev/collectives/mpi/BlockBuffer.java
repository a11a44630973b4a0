package dev.collectives.mpi;

import dev.collectives.Layout;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.view.CompositeView;
import dev.collectives.internal.view.Overlap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A buffer with the layout of its blocks. */
record BlockBuffer(TypedBuffer buffer, Layout layout) {
    /**
     * Joins blocks end to end without copying them. Equal blocks are included once, so that a call that writes them sees that they overlap.
     */
    static <B> BlockBuffer concat(List<B> blocks, Function<B, TypedBuffer> memory, boolean written) {
        List<TypedBuffer> parts = new ArrayList<>();
        Map<B, Long> placed = new HashMap<>();
        long[] counts = new long[blocks.size()];
        long[] offsets = new long[blocks.size()];
        long end = 0;
        for (int i = 0; i < blocks.size(); i++) {
            TypedBuffer part = memory.apply(blocks.get(i));
            counts[i] = part.count();
            offsets[i] = placed.getOrDefault(blocks.get(i), end);
            if (placed.putIfAbsent(blocks.get(i), end) == null) {
                parts.add(part);
                end += part.count();
            }
        }
        TypedBuffer joined = written
                ? TypedBuffer.concat(parts.toArray(TypedBuffer[]::new))
                : Buffers.of(
                        parts.getFirst().type(),
                        CompositeView.of(parts.stream().map(Buffers::view).toList()));
        return new BlockBuffer(joined, Layout.of(counts, offsets));
    }

    /**
     * Returns these blocks without their gaps, if the other operand overlaps the buffer. MPI lets it lie in the gaps,
     * but the template counts them as part of the buffer.
     */
    BlockBuffer disjointFrom(TypedBuffer other) {
        if (!Overlap.between(Buffers.view(buffer), Buffers.view(other))) {
            return this;
        }
        record Block(long offset, long count) {}
        return concat(
                IntStream.range(0, layout.size())
                        .mapToObj(i -> new Block(layout.count(i) == 0 ? 0 : layout.offset(i), layout.count(i)))
                        .toList(),
                block -> buffer.slice(block.offset, block.count),
                true);
    }
}
