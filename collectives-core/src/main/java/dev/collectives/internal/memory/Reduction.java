package dev.collectives.internal.memory;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.Reducer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies one operator to elements of one type, in any kinds of memory. Instances are immutable. */
public abstract sealed class Reduction permits BuiltInReduction, UserReduction {
    private final int chunkBytes;

    Reduction(DataType type) {
        chunkBytes = (int) (IovCopier.STAGING_BYTES - IovCopier.STAGING_BYTES % type.byteSize());
    }

    /** Throws {@link IllegalArgumentException} if the operator is not defined on the type. */
    public static Reduction of(DataType type, ReduceOp op) {
        Optional<Reducer> reducer = op.reducer();
        return reducer.isPresent() ? new UserReduction(type, reducer.get()) : BuiltInReduction.cached(type, op);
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
        if (left.iov == null && right.iov == null && result.iov == null) {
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
            BoundMemory left,
            long leftOffset,
            BoundMemory right,
            long rightOffset,
            BoundMemory result,
            long resultOffset,
            int bytes) {
        for (int done = 0; done < bytes; done += chunkBytes) {
            int part = Math.min(chunkBytes, bytes - done);
            BoundMemory a = left.iov == null ? left : left.iov.staging();
            BoundMemory b = right.iov == null ? right : right.iov.staging();
            BoundMemory c = result.iov == null ? result : result.iov.staging();
            long aOffset = a == left ? leftOffset + done : 0;
            long bOffset = b == right ? rightOffset + done : IovCopier.STAGING_BYTES;
            if (a != left) {
                BoundMemory.copy(left, leftOffset + done, a, aOffset, part);
            }
            if (b != right) {
                BoundMemory.copy(right, rightOffset + done, b, bOffset, part);
            }
            applyFlat(a, aOffset, b, bOffset, c, c == result ? resultOffset + done : 0, part);
            if (c != result) {
                BoundMemory.copy(c, 0, result, resultOffset + done, part);
            }
        }
    }
}
