package dev.collectives;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.collectives.Clusters.LinkMode;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UnknownCountsTest {
    @ParameterizedTest
    @EnumSource
    void allGatherVFindsOutTheCounts(LinkMode link) {
        link.run(3, collectives -> {
            long[] bounds = {0, 2, 2, 300_002};
            int rank = collectives.rank();
            Received all = collectives.allGatherV(TypedBuffer.of(
                    LongStream.range(bounds[rank], bounds[rank + 1]).toArray()));
            assertThat(all.layout()).isEqualTo(Layout.of(2, 0, 300_000));
            assertThat(all.longs()).isEqualTo(LongStream.range(0, 300_002).toArray());
        });
    }

    @ParameterizedTest
    @EnumSource
    void allToAllVFindsOutTheCounts(LinkMode link) {
        link.run(3, collectives -> {
            int rank = collectives.rank();
            double[] values = {10 * rank, 10 * rank + 1, 10 * rank + 2, 10 * rank + 3};
            Layout blocks = Layout.of(new long[] {rank, 0, 2}, new long[] {2, 0, 1});
            Received mine = collectives.allToAllV(TypedBuffer.of(values), blocks);
            assertThat(mine.layout())
                    .isEqualTo(List.of(Layout.of(0, 1, 2), Layout.of(0, 0, 0), Layout.of(2, 2, 2))
                            .get(rank));
            assertThat(mine.doubles()).isEqualTo(new double[][] {{12, 22, 23}, {}, {1, 2, 11, 12, 21, 22}}[rank]);
        });
    }

    @Test
    void theResultIsHeldInAnArrayOfTheMatchingPrimitive() {
        Map<Function<Received, Object>, List<DataType>> typesByAccessor = Map.of(
                Received::bytes, List.of(DataType.INT8, DataType.UINT8),
                Received::shorts, List.of(DataType.INT16, DataType.UINT16, DataType.FLOAT16, DataType.BFLOAT16),
                Received::ints, List.of(DataType.INT32, DataType.UINT32),
                Received::longs,
                        List.of(DataType.INT64, DataType.UINT64, DataType.INT64_INDEXED, DataType.FLOAT64_INDEXED),
                Received::floats, List.of(DataType.FLOAT32, DataType.COMPLEX64),
                Received::doubles, List.of(DataType.FLOAT64, DataType.COMPLEX128));
        LinkMode.SHARED_MEMORY.run(
                1,
                collectives -> typesByAccessor.forEach((accessor, types) -> types.forEach(type -> {
                    TypedBuffer in = TypedBuffer.of(new long[] {1, -2}).as(type);
                    Received received = collectives.allGatherV(in);
                    assertThat(received.data().type()).isEqualTo(type);
                    assertThat(received.data().segment().mismatch(in.segment())).isEqualTo(-1);
                    assertThat(received.data().segment().heapBase()).containsSame(accessor.apply(received));
                    typesByAccessor.keySet().stream()
                            .filter(other -> !other.equals(accessor))
                            .forEach(
                                    other -> assertThatIllegalStateException().isThrownBy(() -> other.apply(received)));
                })));
    }

    @Test
    void receivedRecordsAreAlignedForTheirFields() {
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            int rank = collectives.rank();
            DataType point = DataType.of(MemoryLayout.structLayout(JAVA_INT, JAVA_FLOAT, JAVA_INT));
            Received points = collectives.allGatherV(
                    TypedBuffer.of(new int[] {rank, 0, 7}).as(point));
            assertThat(points.data().segment().getAtIndex(JAVA_INT, 3)).isEqualTo(1);

            DataType color = DataType.of(MemoryLayout.sequenceLayout(3, ValueLayout.JAVA_SHORT));
            Received colors = collectives.allGatherV(
                    TypedBuffer.of(new short[] {(short) rank, 0, 7}).as(color));
            assertThat(colors.data().segment().getAtIndex(ValueLayout.JAVA_SHORT, 3))
                    .isEqualTo((short) 1);
        });
    }
}
