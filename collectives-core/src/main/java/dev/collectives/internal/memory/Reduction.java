package dev.collectives.internal.memory;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.Reducer;
import dev.collectives.internal.view.BaseKind;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies one operator to elements of one type, in any kinds of memory. Instances are immutable. */
public abstract sealed class Reduction permits BuiltInReduction, UserReduction {
    /** Below this length, a slow kernel costs less than staging. */
    private static final int MIN_STAGED_BYTES = 256;

    final int elementBytes;
    final BaseKind arrayKind;

    Reduction(DataType type) {
        elementBytes = (int) type.byteSize();
        arrayKind = Buffers.arrayKind(type);
    }

    /** Throws {@link IllegalArgumentException} if the operator is not defined on the type. */
    public static Reduction of(DataType type, ReduceOp op) {
        Optional<Reducer> reducer = op.reducer();
        return reducer.isPresent() ? new UserReduction(type, reducer.get()) : BuiltInReduction.cached(type, op);
    }

    /** Returns whether {@link #applyFlat} is at its fastest on this flat memory. */
    boolean suits(BoundMemory flat) {
        return true;
    }

    abstract void applyFlat(
            BoundMemory left,
            long leftOffset,
            BoundMemory right,
            long rightOffset,
            BoundMemory result,
            long resultOffset,
            int bytes);

    /**
     * Finishes a result to which {@code ranks} ranks have contributed. It divides an average, and writes the identity
     * if there were none.
     */
    public abstract void complete(BoundMemory result, long offset, long bytes, int ranks);

    /** Returns what turns this operator's sums into means, or null if the operator is not {@code AVG}. */
    public @Nullable Average average() {
        return null;
    }

    /** Combines whole elements. The result may be either operand. */
    public final void apply(
            BoundMemory left,
            long leftOffset,
            BoundMemory right,
            long rightOffset,
            BoundMemory result,
            long resultOffset,
            int bytes) {
        boolean flat = left.iov == null && right.iov == null && result.iov == null;
        if (flat && (bytes < MIN_STAGED_BYTES || (suits(left) && suits(right) && suits(result)))) {
            applyFlat(left, leftOffset, right, rightOffset, result, resultOffset, bytes);
        } else {
            Staging.reduce(this, left, leftOffset, right, rightOffset, result, resultOffset, bytes);
        }
    }
}
