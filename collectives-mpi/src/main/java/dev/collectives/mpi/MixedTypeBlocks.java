package dev.collectives.mpi;

import static dev.collectives.mpi.Operands.notNull;

import dev.collectives.DataType;
import dev.collectives.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Joins blocks of different types end to end as bytes, without copying them, for {@code allToAllw}. */
final class MixedTypeBlocks {
    private record Block(int offset, int count, Datatype type) {
        TypedBuffer in(MemorySegment memory, boolean written) {
            return type.committedMap().items(memory, offset, count, written).as(DataType.INT8);
        }
    }

    private MixedTypeBlocks() {}

    static BlockBuffer of(
            @Nullable Object buffer, int ranks, int[] counts, int[] byteOffsets, Datatype[] types, boolean written) {
        if (notNull(counts).length < ranks || notNull(byteOffsets).length < ranks || notNull(types).length < ranks) {
            throw new IllegalArgumentException("Each of the " + ranks + " ranks needs a count, an offset and a type");
        }
        MemorySegment memory = Operands.memory(
                buffer == null && Arrays.stream(counts, 0, ranks).allMatch(count -> count == 0)
                        ? new byte[0]
                        : notNull(buffer));
        return BlockBuffer.concat(
                IntStream.range(0, ranks)
                        .mapToObj(rank -> new Block(
                                byteOffsets[rank], counts[rank], counts[rank] == 0 ? MPI.BYTE : notNull(types[rank])))
                        .toList(),
                block -> block.in(memory, written),
                written);
    }
}
