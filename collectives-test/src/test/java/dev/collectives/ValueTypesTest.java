package dev.collectives;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.collectives.Clusters.LinkMode;
import java.lang.foreign.MemoryLayout;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Checks buffers, layouts, data types and operators as values. */
class ValueTypesTest {
    private static final TypedBuffer DIGITS =
            TypedBuffer.of(IntStream.range(0, 10).toArray());

    private static int[] contents(TypedBuffer buffer) {
        return LinkMode.SHARED_MEMORY
                .call(1, collectives -> collectives.allGatherV(buffer).ints())
                .getFirst();
    }

    private static void assertRefused(Runnable... calls) {
        assertThat(calls)
                .allSatisfy(call -> assertThatIllegalArgumentException().isThrownBy(call::run));
    }

    @Test
    void aBufferIsAViewOfItsArray() {
        int[] values = new int[4];
        TypedBuffer.of(values)
                .slice(1, 3)
                .as(DataType.UINT32)
                .slice(1, 1)
                .segment()
                .set(JAVA_INT, 0, 7);
        assertThat(values).containsExactly(0, 0, 7, 0);
        assertThat(TypedBuffer.of(values).as(DataType.COMPLEX128).count()).isEqualTo(1);
    }

    @Test
    void slicesStridesAndConcatenationsComposeLikeTheirIndices() {
        SplittableRandom random = new SplittableRandom(3);
        for (int trial = 0; trial < 300; trial++) {
            int[] expected = IntStream.range(0, 200).toArray();
            TypedBuffer buffer = TypedBuffer.of(expected);
            for (int depth = 0; depth < 4 && expected.length > 0; depth++) {
                int[] before = expected;
                int length = before.length;
                int cut = random.nextInt(length / 4 + 1);
                int block = random.nextInt(1, Math.min(length, 5) + 1);
                int stride = block + random.nextInt(3);
                int blocks = (length - block) / stride + 1;
                int kind = random.nextInt(3);
                buffer = switch (kind) {
                    case 0 -> buffer.slice(cut, length - 2 * cut);
                    case 1 -> buffer.strided(blocks, block, stride);
                    default -> TypedBuffer.concat(buffer.slice(cut, length - cut), buffer.slice(0, cut));
                };
                expected = (switch (kind) {
                            case 0 -> IntStream.range(cut, length - cut);
                            case 1 -> IntStream.range(0, blocks * block).map(i -> i / block * stride + i % block);
                            default -> IntStream.range(0, length).map(i -> (i + cut) % length);
                        })
                        .map(i -> before[i])
                        .toArray();
            }
            assertThat(buffer.count()).isEqualTo(expected.length);
            assertThat(contents(buffer)).isEqualTo(expected);
        }
    }

    @Test
    void emptyViewsExistAtEitherEnd() {
        assertThat(List.of(
                        DIGITS.slice(10, 0),
                        DIGITS.strided(0, 20, 30),
                        DIGITS.strided(20, 0, 0),
                        TypedBuffer.concat(DIGITS.slice(0, 0)),
                        DIGITS.strided(2, 1, 5).slice(2, 0)))
                .allSatisfy(empty -> assertThat(contents(empty)).isEmpty());
    }

    @Test
    void onlyAContiguousBufferHasASegment() {
        assertThat(DIGITS.strided(2, 3, 3).segment().byteSize()).isEqualTo(24);
        assertThatIllegalStateException().isThrownBy(DIGITS.strided(2, 1, 3)::segment);
        assertThatIllegalStateException().isThrownBy(TypedBuffer.concat(DIGITS, TypedBuffer.of(new int[1]))::segment);
    }

    @Test
    void aViewThatDoesNotFitIsRefused() {
        assertRefused(
                () -> DIGITS.slice(-1, 1),
                () -> DIGITS.slice(8, 3),
                () -> DIGITS.slice(1, Long.MAX_VALUE),
                () -> DIGITS.strided(3, 3, 4),
                () -> DIGITS.strided(2, 3, 2),
                () -> DIGITS.strided(3, 1, Long.MAX_VALUE),
                () -> DIGITS.as(DataType.COMPLEX128),
                () -> DIGITS.strided(2, 1, 2).as(DataType.INT64),
                () -> TypedBuffer.of(ByteBuffer.allocate(7), DataType.INT32),
                () -> TypedBuffer.concat(),
                () -> TypedBuffer.concat(DIGITS, DIGITS.slice(9, 1)),
                () -> TypedBuffer.concat(DIGITS, TypedBuffer.of(new float[1])));
    }

    @Test
    void aLayoutPacksItsCountsAndKeepsItsOwnCopy() {
        long[] counts = {2, 0, 3};
        Layout packed = Layout.of(counts);
        counts[0] = 9;
        assertThat(packed)
                .isEqualTo(Layout.of(new long[] {2, 0, 3}, new long[] {0, 2, 2}))
                .hasSameHashCodeAs(Layout.of(2, 0, 3));
        assertThat(packed.extent()).isEqualTo(5);
    }

    @Test
    void anEmptyBlockTakesNoRoomWhereverItLies() {
        Layout layout = Layout.of(new long[] {0, 4, 0}, new long[] {99, 1, 2});
        assertThat(layout.extent()).isEqualTo(5);
        assertThat(layout.overlaps()).isFalse();
        assertThat(Layout.of(new long[] {1, 4}, new long[] {4, 1}).overlaps()).isTrue();
    }

    @Test
    void aLayoutThatCannotExistIsRefused() {
        assertRefused(
                () -> Layout.of(1, -1),
                () -> Layout.of(Long.MAX_VALUE, 1),
                () -> Layout.of(new long[] {1}, new long[] {-1}),
                () -> Layout.of(new long[2], new long[1]));
    }

    @Test
    void recordTypesAreEqualByTheirFieldsAndNotTheirNames() {
        DataType type = DataType.of(MemoryLayout.structLayout(JAVA_INT.withName("a"), JAVA_FLOAT));
        DataType renamed = DataType.of(
                MemoryLayout.structLayout(JAVA_INT, JAVA_FLOAT.withName("b")).withName("c"));
        assertThat(type)
                .isEqualTo(renamed)
                .hasSameHashCodeAs(renamed)
                .isNotEqualTo(DataType.of(MemoryLayout.structLayout(JAVA_FLOAT, JAVA_INT)));
        assertThat(type.byteSize()).isEqualTo(8);
        assertRefused(
                () -> DataType.of(MemoryLayout.structLayout()),
                () -> DataType.of(MemoryLayout.sequenceLayout(32 * 1024 + 1, JAVA_BYTE)));
    }

    @Test
    void anOperatorNeedsANameAndAReducerAndIsOrderedOnce() {
        assertRefused(() -> ReduceOp.commutative(" ", (_, _, _, _) -> {}), () -> ReduceOp.associative("a", null));
        assertThat(ReduceOp.SUM.ordered().ordered())
                .isSameAs(ReduceOp.SUM.ordered())
                .isNotEqualTo(ReduceOp.SUM);
    }
}
