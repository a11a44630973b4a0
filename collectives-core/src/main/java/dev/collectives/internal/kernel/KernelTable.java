package dev.collectives.internal.kernel;

import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.Arena;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds one operator's kernels, for every combination of base kinds. Each starts as a plain loop. If the JVM has the
 * Vector API, vectors take over after their {@link Promotion}, and give the same bits. It is thread-safe, because a race
 * only creates a second, equal kernel.
 */
public final class KernelTable {
    public static final int MAX_VECTOR_BYTES = 64;

    static final boolean HAS_VECTOR_API =
            ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
    private static final int LONG_RUN_BYTES = 2048;
    private static final int BASE_KINDS = BaseKind.values().length;

    private final Arithmetic arithmetic;
    private final @Nullable VectorOp vectorOp;
    private final boolean takesUserMemory;
    private final @Nullable Loops[] table = new Loops[BASE_KINDS * BASE_KINDS * BASE_KINDS];

    public KernelTable(Arithmetic arithmetic) {
        this(arithmetic, usable(arithmetic.vectorOp()));
    }

    KernelTable(Arithmetic arithmetic, @Nullable VectorOp vectorOp) {
        this.arithmetic = arithmetic;
        this.vectorOp = vectorOp;
        takesUserMemory = vectorOp == null || vectorOp.takesUserMemory();
    }

    private static @Nullable VectorOp usable(@Nullable VectorOp op) {
        return op != null && (HAS_VECTOR_API || !op.needsVectorApi()) ? op : null;
    }

    public static void promoteAtFirstUse() {
        Promotion.atFirstUse = true;
    }

    /** Returns whether the fastest kernel takes an operand. Any other operand is right too, but slow. */
    public boolean suits(BaseKind kind) {
        return kind == BaseKind.RAW || (takesUserMemory && kind != BaseKind.OPAQUE);
    }

    /** Returns the loops that combine two operands into a third. */
    public Loops of(BaseKind left, BaseKind right, BaseKind result) {
        int slot = (left.index() * BASE_KINDS + right.index()) * BASE_KINDS + result.index();
        Loops loops = table[slot];
        if (loops == null) {
            loops = new Loops(left, right, result);
            table[slot] = loops;
        }
        return loops;
    }

    /** The plain loop and the vector loop for one combination of kinds. */
    public final class Loops {
        private final Kernel plain;

        private final BaseKind left;
        private final BaseKind right;
        private final BaseKind result;
        private @Nullable Kernel plainForLongRuns;

        final @Nullable Promotion<Kernel> vectors;

        private Loops(BaseKind left, BaseKind right, BaseKind result) {
            String template = arithmetic instanceof Arithmetic.Pair ? "PairKernel" : "ScalarKernel";
            plain = KernelSpecializer.instantiate(template, Kernel.class, left, right, result, arithmetic);
            this.left = left;
            this.right = right;
            this.result = result;
            vectors = vectorOp != null && suits(left) && suits(right) && suits(result)
                    ? new VectorLoop(left, right, result, vectorOp)
                    : null;
        }

        public void apply(
                Object left,
                long leftOffset,
                Object right,
                long rightOffset,
                Object result,
                long resultOffset,
                int bytes) {
            if (AddressSpace.IS_REAL) {
                applyResolved(left, leftOffset, right, rightOffset, result, resultOffset, bytes);
            } else if (bytes > 0) {
                applyResolved(
                        this.left.resolveBase(left, leftOffset),
                        this.left.resolveOffset(leftOffset),
                        this.right.resolveBase(right, rightOffset),
                        this.right.resolveOffset(rightOffset),
                        this.result.resolveBase(result, resultOffset),
                        this.result.resolveOffset(resultOffset),
                        bytes);
            }
        }

        private void applyResolved(
                Object left,
                long leftOffset,
                Object right,
                long rightOffset,
                Object result,
                long resultOffset,
                int bytes) {
            Kernel vector = bytes < MAX_VECTOR_BYTES || vectors == null ? null : vectors.take(bytes);
            int whole = 0;
            if (vector != null) {
                whole = bytes & -MAX_VECTOR_BYTES;
                vector.apply(left, leftOffset, right, rightOffset, result, resultOffset, whole);
            }
            if (whole < bytes) {
                (bytes - whole < LONG_RUN_BYTES ? plain : plainForLongRuns())
                        .apply(
                                left,
                                leftOffset + whole,
                                right,
                                rightOffset + whole,
                                result,
                                resultOffset + whole,
                                bytes - whole);
            }
        }

        private Kernel plainForLongRuns() {
            Kernel kernel = plainForLongRuns;
            if (kernel == null) {
                VectorOp op = arithmetic.vectorOp();
                kernel = op != null && op.isOnFloatingLanes()
                        ? KernelSpecializer.instantiate("ArrayKernel", Kernel.class, left, right, result, op)
                        : plain;
                plainForLongRuns = kernel;
            }
            return kernel;
        }
    }

    private static final class VectorLoop extends Promotion<Kernel> {
        private final BaseKind left;
        private final BaseKind right;
        private final BaseKind result;
        private final VectorOp op;

        VectorLoop(BaseKind left, BaseKind right, BaseKind result, VectorOp op) {
            this.left = left;
            this.right = right;
            this.result = result;
            this.op = op;
        }

        @Override
        Kernel load() {
            return KernelSpecializer.instantiate(op.form().template, Kernel.class, left, right, result, op);
        }

        @Override
        IntConsumer trial(Kernel kernel, Arena arena) {
            Sample a = Sample.of(left, arena);
            Sample b = Sample.of(right, arena);
            Sample c = Sample.of(result, arena);
            return bytes -> kernel.apply(a.base(), a.offset(), b.base(), b.offset(), c.base(), c.offset(), bytes);
        }
    }
}
