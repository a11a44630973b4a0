package dev.collectives;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters.LinkMode;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks calls on byte buffers, strided columns and concatenated arrays. */
class BufferKindsTest {
    private static ByteBuffer byteBuffer(int kind) {
        ByteBuffer buffer = kind < 2 ? ByteBuffer.allocate(32) : ByteBuffer.allocateDirect(32);
        buffer.order(kind % 2 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        return buffer.putLong(0x0102030405060708L)
                .putDouble(1.5)
                .putDouble(2.5)
                .putLong(-2)
                .position(8)
                .limit(24);
    }

    @ParameterizedTest
    @EnumSource
    void aByteBufferMeansPositionToLimitInItsOwnOrder(LinkMode link) {
        link.run(2, collectives -> {
            for (int kinds = 0; kinds < 16; kinds++) {
                ByteBuffer bytes = byteBuffer(collectives.rank() == 0 ? kinds / 4 : kinds % 4);
                TypedBuffer values = TypedBuffer.of(bytes, DataType.FLOAT64);
                collectives.allReduce(values, values, ReduceOp.SUM);
                assertThat(List.of(bytes.position(), bytes.limit())).containsExactly(8, 24);
                bytes.clear();
                assertThat(List.of(bytes.getLong(), bytes.getDouble(), bytes.getDouble(), bytes.getLong()))
                        .isEqualTo(List.of(0x0102030405060708L, 3.0, 5.0, -2L));
            }
        });
    }

    @Test
    void eachFieldOfARecordIsSwappedByItself() {
        DataType record = DataType.of(
                MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_INT, ValueLayout.JAVA_SHORT, JAVA_BYTE, JAVA_BYTE));
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            ByteBuffer bytes = ByteBuffer.allocate(16);
            if (collectives.rank() == 0) {
                bytes.order(ByteOrder.LITTLE_ENDIAN)
                        .putDouble(1.5)
                        .putInt(7)
                        .putShort((short) 300)
                        .put(new byte[] {1, 2})
                        .flip();
            }
            collectives.broadcast(TypedBuffer.of(bytes, record), 0);
            assertThat(List.of(bytes.getDouble(), bytes.getInt(), bytes.getShort(), bytes.get(), bytes.get()))
                    .isEqualTo(List.of(1.5, 7, (short) 300, (byte) 1, (byte) 2));
        });
    }

    @ParameterizedTest
    @EnumSource
    void oneColumnOfAMatrixReducesIntoAnother(CallForm form) {
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            int[] matrix = {1, 0, -1, 2, 0, -2, 3, 0, -3};
            TypedBuffer cells = TypedBuffer.of(matrix);
            form.of(collectives)
                    .allReduce(cells.strided(3, 1, 3), cells.slice(1, 8).strided(3, 1, 3), ReduceOp.SUM);
            assertThat(matrix).containsExactly(1, 2, -1, 2, 4, -2, 3, 6, -3);
        });
    }

    @ParameterizedTest
    @EnumSource
    void manyArraysReduceInOneCallHoweverEachRankSplitsThem(CallForm form) {
        LinkMode.SHARED_MEMORY.run(3, collectives -> {
            int length = 100 * (collectives.rank() + 1);
            List<long[]> layers = IntStream.range(0, 60_000 / length)
                    .mapToObj(layer -> LongStream.range(0, length)
                            .map(i -> (long) layer * length + i)
                            .toArray())
                    .toList();
            Supplier<TypedBuffer> all = () ->
                    TypedBuffer.concat(layers.stream().map(TypedBuffer::of).toArray(TypedBuffer[]::new));
            form.of(collectives).allReduce(all.get(), all.get(), ReduceOp.SUM);
            assertThat(layers.stream().flatMapToLong(Arrays::stream).toArray())
                    .isEqualTo(LongStream.range(0, 60_000).map(i -> 3 * i).toArray());
        });
    }

    @Test
    void anInputMayBeAReadOnlyViewOfTheOutput() {
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            int[] values = {1, 2};
            TypedBuffer readOnly = TypedBuffer.of(MemorySegment.ofArray(values).asReadOnly(), DataType.INT32);
            collectives.allReduce(readOnly, TypedBuffer.of(values), ReduceOp.SUM);
            assertThat(values).containsExactly(2, 4);
            collectives.broadcast(collectives.rank() == 0 ? readOnly : TypedBuffer.of(values), 0);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aSharedBufferStartsZeroedEvenIfEmptyOrRecycled(int ranks) {
        LinkMode.SHARED_MEMORY.run(ranks, collectives -> {
            for (int count : new int[] {0, 1, 5000, 5000}) {
                try (SharedBuffer buffer = collectives.allocate(DataType.INT64, count)) {
                    collectives.allReduce(buffer, buffer, ReduceOp.BOR);
                    assertThat(buffer.segment().toArray(JAVA_LONG)).isEqualTo(new long[count]);
                    buffer.segment().fill((byte) 1);
                }
            }
        });
    }
}
