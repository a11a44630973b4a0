package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.view.BaseKind;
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
        byte[] plain = new byte[3 + BYTES];
        new SplittableRandom(1).nextBytes(plain);
        for (BaseKind kind : List.of(BaseKind.NATIVE, BaseKind.BYTES, BaseKind.LONGS)) {
            Object base = switch (kind) {
                case NATIVE -> Arena.ofAuto().allocate(8 + BYTES);
                case BYTES -> new byte[8 + BYTES];
                default -> new long[1 + BYTES / Long.BYTES];
            };
            byte[] back = new byte[BYTES];

            swapper.copy(BaseKind.BYTES, plain, 3, kind, base, 8, BYTES);
            swapper.copy(kind, base, 8, BaseKind.BYTES, back, 0, BYTES);

            MemorySegment swapped = kind.segment(base).asSlice(8);
            assertThat(IntStream.range(0, BYTES))
                    .allMatch(i -> swapped.get(JAVA_BYTE, i ^ (swapper.width() - 1)) == plain[3 + i]
                            && back[i] == plain[3 + i]);
        }
    }
}
