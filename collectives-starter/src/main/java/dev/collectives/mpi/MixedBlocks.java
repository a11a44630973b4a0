package dev.collectives.mpi;

import static dev.collectives.mpi.Operands.present;

import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.TypedBuffer;
import dev.collectives.mpi.Operands.Placed;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lays blocks that each have their own type end to end, as bytes, without copying them. */
final class MixedBlocks {
    private record Block(int offset, int count, Datatype type) {
        TypedBuffer in(MemorySegment memory) {
            if (count != 0 && (offset < 0 || offset > memory.byteSize())) {
                throw new IllegalArgumentException(
                        "A block starts at byte %d, but the buffer has %d".formatted(offset, memory.byteSize()));
            }
            return type.items(memory.asSlice(count == 0 ? 0 : offset), count).as(DataType.INT8);
        }
    }

    private MixedBlocks() {}

    static Placed of(Buffer buffer, int ranks, int[] counts, int[] byteOffsets, Datatype[] types) {
        if (present(counts).length < ranks || present(byteOffsets).length < ranks || present(types).length < ranks) {
            throw new IllegalArgumentException("Each of the " + ranks + " ranks needs a count, an offset and a type");
        }
        MemorySegment memory = Operands.memory(present(buffer));
        List<TypedBuffer> parts = new ArrayList<>();
        // A block that is named twice may stand only once among the parts.
        Map<Block, Long> placed = new HashMap<>();
        long[] lengths = new long[ranks];
        long[] starts = new long[ranks];
        long end = 0;
        for (int rank = 0; rank < ranks; rank++) {
            Block block = new Block(byteOffsets[rank], counts[rank], present(types[rank]));
            TypedBuffer bytes = block.in(memory);
            lengths[rank] = bytes.count();
            starts[rank] = placed.getOrDefault(block, end);
            if (placed.putIfAbsent(block, end) == null) {
                parts.add(bytes);
                end += bytes.count();
            }
        }
        return new Placed(TypedBuffer.concat(parts.toArray(TypedBuffer[]::new)), Layout.of(lengths, starts));
    }
}
