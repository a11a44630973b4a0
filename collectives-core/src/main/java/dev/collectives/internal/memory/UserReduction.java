package dev.collectives.internal.memory;

import dev.collectives.DataType;
import dev.collectives.Reducer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Reduces with a user's {@link Reducer}. It copies unaligned operands, because a reducer is promised aligned segments.
 */
final class UserReduction extends Reduction {
    private final DataType type;
    private final Reducer reducer;
    private final long alignment;

    UserReduction(DataType type, Reducer reducer) {
        super(type);
        this.type = type;
        this.reducer = reducer;
        alignment = Buffers.alignment(type);
    }

    @Override
    void applyFlat(
            BoundMemory left,
            long leftOffset,
            BoundMemory right,
            long rightOffset,
            BoundMemory result,
            long resultOffset,
            int bytes) {
        MemorySegment a = left.segment(leftOffset, bytes);
        MemorySegment b = right.segment(rightOffset, bytes);
        MemorySegment c = result.segment(resultOffset, bytes);
        long count = bytes / type.byteSize();
        if (isAligned(a) && isAligned(b) && isAligned(c)) {
            reducer.reduce(a.asReadOnly(), b.asReadOnly(), c, count);
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment alignedLeft = arena.allocate(bytes, alignment).copyFrom(a);
            reducer.reduce(alignedLeft, arena.allocate(bytes, alignment).copyFrom(b), alignedLeft, count);
            c.copyFrom(alignedLeft);
        }
    }

    @Override
    public void complete(BoundMemory result, long offset, long bytes, int ranks) {
        // A user's operator has no identity and needs no last step.
    }

    private boolean isAligned(MemorySegment segment) {
        return segment.maxByteAlignment() >= alignment;
    }
}
