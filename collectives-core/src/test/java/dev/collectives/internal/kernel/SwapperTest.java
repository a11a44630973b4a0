package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.view.ContiguousView;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class SwapperTest {
    static final List<Swapper> SWAPPERS = Swapper.ALL;

    private static final int BYTES = 5 * KernelTable.MAX_VECTOR_BYTES + 24;

    @ParameterizedTest
    @FieldSource("SWAPPERS")
    void reversesEachValueOnItsWayToAndFromEveryKind(Swapper swapper) {
        checkEveryKind(swapper);
        swapper.vectorLoops.forEach(Promotion::force);
        checkEveryKind(swapper);
    }

    private static void checkEveryKind(Swapper swapper) {
        byte[] plain = new byte[3 + BYTES];
        new SplittableRandom(1).nextBytes(plain);
        try (Arena arena = Arena.ofConfined()) {
            long source = arena.allocateFrom(JAVA_BYTE, plain).address() + 3;
            for (MemorySegment swapped : List.of(
                    arena.allocate(8 + BYTES),
                    MemorySegment.ofArray(new byte[9 + BYTES]).asSlice(1),
                    MemorySegment.ofArray(new long[1 + BYTES / Long.BYTES]))) {
                ContiguousView span = new ContiguousView(swapped, true, null);
                MemorySegment back = arena.allocate(BYTES);

                swapper.write(source, span, 8, BYTES);
                swapper.read(span, 8, back.address(), BYTES);

                assertThat(IntStream.range(0, BYTES))
                        .allMatch(i -> swapped.get(JAVA_BYTE, 8 + (i ^ (swapper.width() - 1))) == plain[3 + i]
                                && back.get(JAVA_BYTE, i) == plain[3 + i]);
            }
        }
    }
}
