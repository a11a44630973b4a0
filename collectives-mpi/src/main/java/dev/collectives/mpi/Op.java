package dev.collectives.mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.memory.Reduction;
import java.lang.foreign.MemoryLayout;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An operator for reductions. */
public final class Op implements Freeable {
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

    @Override
    public void free() throws MPIException {
        if (builtIn != null) {
            throw new MPIException(MPI.ERR_OP, builtIn + " cannot be freed", null);
        }
        freed = true;
    }

    public boolean isNull() {
        return freed;
    }

    ReduceOp toReduceOp(Datatype type) {
        if (freed) {
            throw new Failure(MPI.ERR_OP, "This operator has been freed");
        }
        if (builtIn == null) {
            return requireNonNull(function).toReduceOp(type, commutes);
        }
        DataType pairValue = type.pairValue();
        if (locates() != (pairValue != null)) {
            throw new Failure(
                    MPI.ERR_OP,
                    "MINLOC and MAXLOC are the operators for pairs such as DOUBLE_INT, and for nothing else");
        }
        return pairValue == null ? builtIn : PairReducer.operator(builtIn, pairValue);
    }

    /** Returns the type whose elements the operator combines. A user's function gets whole items, so no transfer may split one. */
    DataType operandType(Datatype type) {
        DataType pairValue = type.pairValue();
        if (builtIn != null && pairValue != null) {
            return DataType.of(MemoryLayout.sequenceLayout(pairValue.byteSize() + Integer.BYTES, JAVA_BYTE));
        }
        return builtIn != null || type.elements() == 0
                ? type.element()
                : DataType.of(MemoryLayout.sequenceLayout(
                        type.elements(), type.element().layout()));
    }

    /** Throws if the standard does not define this operator on the elements. The template would not name the error's class. */
    void requireDefinedOn(TypedBuffer elements) {
        if (builtIn != null && !locates() && elements.count() > 0) {
            try {
                var _ = Reduction.of(elements.type(), builtIn);
            } catch (IllegalArgumentException e) {
                throw new Failure(MPI.ERR_OP, String.valueOf(e.getMessage()));
            }
        }
    }

    Layout layout(int[] counts, Datatype type) {
        long perItem = type.map().size() / operandType(type).byteSize();
        return Layout.of(IntStream.of(counts)
                .mapToLong(count -> Failure.requireCount(count) * perItem)
                .toArray());
    }

    /** Returns whether the template reduces the type's elements as they are. */
    boolean isKernelFor(Datatype type) {
        return builtIn != null && type.pairValue() == null;
    }

    @SuppressWarnings("ReferenceEquality") // A program cannot make another instance of these.
    private boolean locates() {
        return builtIn == ReduceOp.MIN_LOC || builtIn == ReduceOp.MAX_LOC;
    }
}
