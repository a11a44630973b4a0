package dev.collectives.internal.memory;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.Reducer;
import java.util.Optional;

/** Applies one operator to elements of one type, in any kinds of memory. Instances are immutable. */
public abstract sealed class Reduction permits BuiltInReduction, UserReduction {
    private final int step;

    Reduction(DataType type) {
        step = (int) (Scattered.STAGE_BYTES - Scattered.STAGE_BYTES % type.byteSize());
    }

    /** Throws {@link IllegalArgumentException} if the operator is not defined on the type. */
    public static Reduction of(DataType type, ReduceOp op) {
        Optional<Reducer> reducer = op.reducer();
        return reducer.isPresent() ? new UserReduction(type, reducer.get()) : BuiltInReduction.cached(type, op);
    }

    abstract void applyFlat(
            Memory left, long leftOffset, Memory right, long rightOffset, Memory result, long resultOffset, int bytes);

    /**
     * Finishes a result to which {@code ranks} ranks have contributed. It divides an average, and writes the identity
     * if there were none.
     */
    public abstract void complete(Memory result, long offset, long bytes, int ranks);

    /** Combines whole elements. The result may be either operand. */
    public final void apply(
            Memory left, long leftOffset, Memory right, long rightOffset, Memory result, long resultOffset, int bytes) {
        if (left.scattered == null && right.scattered == null && result.scattered == null) {
            applyFlat(left, leftOffset, right, rightOffset, result, resultOffset, bytes);
        } else {
            applyStaged(left, leftOffset, right, rightOffset, result, resultOffset, bytes);
        }
    }

    /**
     * Reduces through staging buffers. One memory can be both operands, so the right operand uses the second half of
     * its buffer.
     */
    @SuppressWarnings("ReferenceEquality")
    private void applyStaged(
            Memory left, long leftOffset, Memory right, long rightOffset, Memory result, long resultOffset, int bytes) {
        for (int done = 0; done < bytes; done += step) {
            int part = Math.min(step, bytes - done);
            Memory a = left.scattered == null ? left : left.scattered.stage();
            Memory b = right.scattered == null ? right : right.scattered.stage();
            Memory c = result.scattered == null ? result : result.scattered.stage();
            long aOffset = a == left ? leftOffset + done : 0;
            long bOffset = b == right ? rightOffset + done : Scattered.STAGE_BYTES;
            if (a != left) {
                Memory.copy(left, leftOffset + done, a, aOffset, part);
            }
            if (b != right) {
                Memory.copy(right, rightOffset + done, b, bOffset, part);
            }
            applyFlat(a, aOffset, b, bOffset, c, c == result ? resultOffset + done : 0, part);
            if (c != result) {
                Memory.copy(c, 0, result, resultOffset + done, part);
            }
        }
    }
}
