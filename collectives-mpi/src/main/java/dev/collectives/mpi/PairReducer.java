package dev.collectives.mpi;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.Reducer;
import java.lang.foreign.MemorySegment;

/** Computes {@code MINLOC} or {@code MAXLOC} on packed pairs of a value and an {@code int}. Of equal values, the lower index wins. */
record PairReducer(DataType value, boolean maximum) implements Reducer {
    static ReduceOp operator(ReduceOp builtIn, DataType value) {
        return ReduceOp.commutative(builtIn + " of " + value, new PairReducer(value, builtIn.equals(ReduceOp.MAX_LOC)));
    }

    @Override
    public void reduce(MemorySegment left, MemorySegment right, MemorySegment result, long count) {
        long valueBytes = value.byteSize();
        long pairBytes = valueBytes + Integer.BYTES;
        for (long at = 0; at < count * pairBytes; at += pairBytes) {
            int order = maximum ? compare(right, left, at) : compare(left, right, at);
            boolean leftWins = order < 0
                    || (order == 0
                            && left.get(JAVA_INT_UNALIGNED, at + valueBytes)
                                    <= right.get(JAVA_INT_UNALIGNED, at + valueBytes));
            MemorySegment.copy(leftWins ? left : right, at, result, at, pairBytes);
        }
    }

    /** Adding 0 makes the two zeros equal. A NaN counts as the largest value, so that the order of the ranks does not matter. */
    private int compare(MemorySegment first, MemorySegment second, long at) {
        if (value.equals(DataType.FLOAT64)) {
            return Double.compare(
                    first.get(JAVA_DOUBLE_UNALIGNED, at) + 0.0, second.get(JAVA_DOUBLE_UNALIGNED, at) + 0.0);
        }
        if (value.equals(DataType.FLOAT32)) {
            return Float.compare(first.get(JAVA_FLOAT_UNALIGNED, at) + 0f, second.get(JAVA_FLOAT_UNALIGNED, at) + 0f);
        }
        return Long.compare(integer(first, at), integer(second, at));
    }

    private long integer(MemorySegment pairs, long at) {
        return switch ((int) value.byteSize()) {
            case Short.BYTES -> pairs.get(JAVA_SHORT_UNALIGNED, at);
            case Integer.BYTES -> pairs.get(JAVA_INT_UNALIGNED, at);
            default -> pairs.get(JAVA_LONG_UNALIGNED, at);
        };
    }
}
