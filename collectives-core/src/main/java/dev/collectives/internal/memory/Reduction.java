package dev.collectives.internal.memory;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.Reducer;
import java.util.Optional;

/** An operator on one type, for any kinds of memory. Immutable. */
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

    /** Completes a result to which so many ranks gave: divides an average, and for none writes the identity. */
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

    /** One memory can be both operands, so the right one takes the second half of its stage. */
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
