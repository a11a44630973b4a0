package dev.collectives.internal.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OverlapTest {
    private static final int BYTES = 64;

    private final SplittableRandom random = new SplittableRandom(1);

    private final List<MemorySegment> memories = List.of(
            MemorySegment.ofArray(new byte[BYTES]),
            MemorySegment.ofArray(new byte[BYTES]),
            Arena.ofAuto().allocate(BYTES));

    /** A view, and the numbers of its bytes among those of all memories. */
    private record Sample(BufferView view, Set<Integer> bytes) {}

    private Sample strided() {
        int memory = random.nextInt(memories.size());
        int start = random.nextInt(BYTES / 2);
        int blocks = random.nextInt(5);
        int block = 1 + random.nextInt(3);
        int stride = block + random.nextInt(5);
        MemorySegment rest = memories.get(memory).asSlice(start);
        Set<Integer> bytes = new HashSet<>();
        IntStream.range(0, blocks * block)
                .forEach(i -> bytes.add(memory * BYTES + start + i / block * stride + i % block));
        ContiguousView span = new ContiguousView(random.nextInt(4) == 0 ? rest.asReadOnly() : rest, false, null);
        return new Sample(StridedView.of(span, blocks, block, stride), bytes);
    }

    private Sample joined() {
        List<Sample> parts =
                Stream.generate(this::strided).limit(1 + random.nextInt(3)).toList();
        Set<Integer> bytes = new HashSet<>();
        parts.forEach(part -> bytes.addAll(part.bytes));
        BufferView view = CompositeView.of(parts.stream().map(Sample::view).toList());
        assertThat(view instanceof CompositeView pieces && pieces.hasOverlappingParts())
                .isEqualTo(bytes.size() < view.bytes());
        return new Sample(view, bytes);
    }

    @Test
    void viewsOverlapJustWhenTheyShareAByte() {
        Set<Boolean> seen = new HashSet<>();
        for (int trial = 0; trial < 5000; trial++) {
            Sample first = joined();
            Sample second = joined();
            boolean shared = !Collections.disjoint(first.bytes, second.bytes);

            assertThat(Overlap.between(first.view, second.view))
                    .as("trial %d", trial)
                    .isEqualTo(shared);
            seen.add(shared);
        }
        assertThat(seen).hasSize(2);
    }

    @Test
    void viewsOfTooManyPartsToTryEachPair() {
        int parts = 100_000;
        ContiguousView all = new ContiguousView(MemorySegment.ofArray(new byte[2 * parts]), false, null);
        BufferView even = CompositeView.of(IntStream.range(0, parts)
                .<BufferView>mapToObj(i -> all.slice(2L * i, 1))
                .toList());
        BufferView odd = CompositeView.of(IntStream.range(0, parts)
                .<BufferView>mapToObj(i -> all.slice(2L * (parts - i) - 1, 1))
                .toList());

        assertThat(Overlap.between(even, odd)).isFalse();
        assertThat(Overlap.between(even, CompositeView.of(List.of(odd, all.slice(parts, 1)))))
                .isTrue();
    }
}
