package dev.collectives.internal.kernel;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.view.BaseKind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Holds one operator's kernels, for every combination of base kinds. They use vectors if the JVM has the Vector API,
 * and otherwise a plain loop that gives the same bits. It is thread-safe, because a race only creates a second, equal
 * kernel.
 */
public final class KernelTable {
    public static final int MAX_VECTOR_BYTES = 64;

    static final boolean HAS_VECTOR_API =
            ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
    private static final int BASE_KINDS = BaseKind.values().length;
    private static final long UNSUITED = -1;

    private final Arithmetic arithmetic;
    private final @Nullable VectorOp vectorOp;

    /** For each kind, the bits that must be 0 in an offset for vectors to take it, or {@link #UNSUITED}. */
    private final long[] alignmentMasks = new long[BASE_KINDS];

    private final @Nullable Kernel[] scalarKernels = new Kernel[BASE_KINDS * BASE_KINDS * BASE_KINDS];
    private final @Nullable Kernel[] vectorKernels = new Kernel[BASE_KINDS * BASE_KINDS * BASE_KINDS];

    public KernelTable(Arithmetic arithmetic) {
        this(arithmetic, usable(arithmetic.vectorOp()));
    }

    KernelTable(Arithmetic arithmetic, @Nullable VectorOp vectorOp) {
        this.arithmetic = arithmetic;
        this.vectorOp = vectorOp;
        if (vectorOp != null) {
            Arrays.fill(alignmentMasks, UNSUITED);
            alignmentMasks[BaseKind.RAW.index()] = 0;
            if (vectorOp.takesUserMemory() && arithmetic instanceof Arithmetic.Scalar scalar) {
                alignmentMasks[BaseKind.NATIVE.index()] = 0;
                alignmentMasks[vectorOp.arrayKind().index()] = scalar.width() - 1L;
            }
        }
    }

    private static @Nullable VectorOp usable(@Nullable VectorOp op) {
        return op != null && (HAS_VECTOR_API || !op.needsVectorApi()) ? op : null;
    }

    /** Returns whether the fastest kernel takes an operand. Any other operand is right too, but slow. */
    public boolean suits(BaseKind kind, long offset) {
        long mask = alignmentMasks[kind.index()];
        return mask != UNSUITED && (offset & mask) == 0;
    }

    /** Returns the index of a combination, for {@link #apply}. */
    public static int combination(BaseKind left, BaseKind right, BaseKind result) {
        return (left.index() * BASE_KINDS + right.index()) * BASE_KINDS + result.index();
    }

    /** Combines two operands into a third. It uses vectors only if the caller has found that they {@link #suits suit} all. */
    public void apply(
            int combination,
            boolean suited,
            Object left,
            long leftOffset,
            Object right,
            long rightOffset,
            Object result,
            long resultOffset,
            int bytes) {
        int whole = suited && vectorOp != null ? bytes & -MAX_VECTOR_BYTES : 0;
        if (whole > 0) {
            kernel(true, combination).apply(left, leftOffset, right, rightOffset, result, resultOffset, whole);
        }
        if (whole < bytes) {
            kernel(false, combination)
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

    private Kernel kernel(boolean vectors, int combination) {
        @Nullable Kernel[] table = vectors ? vectorKernels : scalarKernels;
        Kernel kernel = table[combination];
        if (kernel == null) {
            kernel = load(vectors, combination);
            table[combination] = kernel;
        }
        return kernel;
    }

    private Kernel load(boolean vectors, int combination) {
        BaseKind[] kinds = BaseKind.values();
        String plainTemplate = arithmetic instanceof Arithmetic.Pair ? "PairKernel" : "ScalarKernel";
        return KernelSpecializer.instantiate(
                vectors ? requireNonNull(vectorOp).form().template : plainTemplate,
                Kernel.class,
                kinds[combination / BASE_KINDS / BASE_KINDS],
                kinds[combination / BASE_KINDS % BASE_KINDS],
                kinds[combination % BASE_KINDS],
                vectors ? requireNonNull(vectorOp) : arithmetic);
    }
}
