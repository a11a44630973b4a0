package dev.collectives.mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.Reducer;
import dev.collectives.TypedBuffer;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An operator for reductions. */
public final class Op {
    private final @Nullable ReduceOp builtIn;
    private final @Nullable UserFunction function;
    private final boolean commutes;
    private boolean freed;

    /** Creates a user's operator. Ranks compare such operators by the name of the function's class. */
    public Op(UserFunction function, boolean commutes) {
        builtIn = null;
        this.function = function;
        this.commutes = commutes;
    }

    Op(ReduceOp builtIn) {
        this.builtIn = builtIn;
        function = null;
        commutes = true;
    }

    public boolean isCommutative() {
        return commutes;
    }

    public void free() throws MPIException {
        if (builtIn != null) {
            throw new MPIException(builtIn + " cannot be freed");
        }
        freed = true;
    }

    public boolean isNull() {
        return freed;
    }

    ReduceOp toReduceOp(Datatype type) {
        if (freed) {
            throw new IllegalStateException("This operator has been freed");
        }
        if (builtIn != null) {
            return builtIn;
        }
        UserFunction user = requireNonNull(function);
        Reducer reducer = (left, right, result, count) -> {
            ByteBuffer inOut = copy(right);
            try {
                user.call(copy(left), inOut, (int) count, type);
            } catch (MPIException e) {
                throw new IllegalStateException(e);
            }
            result.copyFrom(Operands.memory(inOut));
        };
        return commutes
                ? ReduceOp.commutative(user.getClass().getName(), reducer)
                : ReduceOp.associative(user.getClass().getName(), reducer);
    }

    /** Views each item as one element for a user's function, so that no transfer splits an item. */
    TypedBuffer cast(TypedBuffer elements, Datatype type) {
        if (builtIn != null || elements.count() == 0) {
            return elements;
        }
        if (type.hasGaps()) {
            throw new IllegalArgumentException("A UserFunction needs a datatype without gaps");
        }
        return elements.as(DataType.of(
                MemoryLayout.sequenceLayout(type.elements(), type.element().layout())));
    }

    Layout layout(int[] counts, Datatype type) {
        return Layout.of(IntStream.of(counts)
                .mapToLong(count -> count * (builtIn == null ? Math.min(1, type.elements()) : type.elements()))
                .toArray());
    }

    private static ByteBuffer copy(MemorySegment values) {
        return ByteBuffer.wrap(values.toArray(JAVA_BYTE)).order(ByteOrder.nativeOrder());
    }
}
