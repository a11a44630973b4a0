package dev.collectives;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters.LinkMode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks offsets and counts that do not fit in an int. Each test takes up to 6 GiB of native memory. */
@Tag("slow")
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class HugeBuffersTest {
    private static final List<LinkMode> LINKS = List.of(LinkMode.SHARED_MEMORY, LinkMode.TCP);
    private static final long BYTES = (1L << 31) + 5;

    /** The pattern's length is prime, so data that is misplaced by a power of two does not match. */
    private static final MemorySegment PATTERN = MemorySegment.ofArray(new byte[1_000_003]);

    static {
        new SplittableRandom(8).nextBytes((byte[]) PATTERN.heapBase().orElseThrow());
    }

    static List<LinkMode> oneLink() {
        return Soak.sample(LINKS, 1, "huge buffers");
    }

    /** Returns the link that {@link #oneLink} leaves out, so that every run uses both. A soak gets both here too. */
    static List<LinkMode> otherLink() {
        return Soak.sample(LINKS.reversed(), 1, "huge buffers");
    }

    private static MemorySegment patterned(MemorySegment bytes) {
        for (long at = 0; at < bytes.byteSize(); at += PATTERN.byteSize()) {
            MemorySegment.copy(PATTERN, 0, bytes, at, Math.min(PATTERN.byteSize(), bytes.byteSize() - at));
        }
        return bytes;
    }

    private static void assertPatterned(MemorySegment bytes) {
        for (long at = 0; at < bytes.byteSize(); at += PATTERN.byteSize()) {
            long length = Math.min(PATTERN.byteSize(), bytes.byteSize() - at);
            assertThat(bytes.asSlice(at, length).mismatch(PATTERN.asSlice(0, length)))
                    .as("from byte %d", at)
                    .isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @MethodSource("oneLink")
    void gatherVFillsThreeGibibytes(LinkMode link) {
        long count = 1L << 27;
        link.runInNewWorld(3, collectives -> {
            try (Arena arena = Arena.ofConfined()) {
                int rank = collectives.rank();
                MemorySegment own = arena.allocate(JAVA_DOUBLE, count);
                for (long i = 0; i < count; i++) {
                    own.setAtIndex(JAVA_DOUBLE, i, (double) (rank * count + i));
                }
                MemorySegment all = arena.allocate(JAVA_DOUBLE, rank == 1 ? 3 * count : 0);
                collectives.gatherV(
                        TypedBuffer.of(own, DataType.FLOAT64),
                        TypedBuffer.of(all, DataType.FLOAT64),
                        Layout.of(count, count, count),
                        1);
                assertThat(LongStream.range(0, all.byteSize() / 8)
                                .filter(i -> all.getAtIndex(JAVA_DOUBLE, i) != (double) i)
                                .findFirst())
                        .isEmpty();
            }
        });
    }

    @ParameterizedTest
    @MethodSource("otherLink")
    void broadcastMovesMoreElementsThanAnIntCounts(LinkMode link) {
        link.runInNewWorld(3, collectives -> {
            try (Arena arena = Arena.ofShared()) {
                MemorySegment bytes = arena.allocate(BYTES);
                collectives.broadcast(
                        TypedBuffer.of(collectives.rank() == 2 ? patterned(bytes) : bytes, DataType.INT8), 2);
                assertPatterned(bytes);
            }
        });
    }

    @ParameterizedTest
    @MethodSource("oneLink")
    void allReduceAndSendMoveMoreElementsThanAnIntCounts(LinkMode link) {
        link.runInNewWorld(2, collectives -> {
            try (SharedBuffer buffer = collectives.allocate(DataType.INT8, BYTES)) {
                if (collectives.rank() == 0) {
                    patterned(buffer.segment());
                }
                collectives.allReduce(buffer, buffer, ReduceOp.SUM);
                assertPatterned(buffer.segment());
                if (collectives.rank() == 0) {
                    collectives.send(buffer, 1, 0);
                } else {
                    buffer.segment().fill((byte) 0);
                    assertThat(collectives.receive(buffer, 0, 0).count()).isEqualTo(BYTES);
                    assertPatterned(buffer.segment());
                }
            }
        });
    }
}
