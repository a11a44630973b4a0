package dev.collectives.internal.kernel;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.view.BaseKind;
import org.jspecify.annotations.Nullable;

/**
 * Holds one operator's kernels, for every combination of base kinds. They use vectors if the JVM has the Vector API,
 * and otherwise a plain loop that gives the same bits. It is thread-safe, because a race only creates a second, equal
 * kernel.
 */
public final class KernelTable {
    static final int MAX_VECTOR_BYTES = 64;

    private static final boolean HAS_VECTOR_API =
            ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
    private static final int BASE_KINDS = BaseKind.values().length;

    private final Arithmetic arithmetic;
    private final Arithmetic.@Nullable VectorOp vectorOp;
    private final @Nullable Kernel[] scalarKernels = new Kernel[BASE_KINDS * BASE_KINDS * BASE_KINDS];
    private final @Nullable Kernel[] vectorKernels = new Kernel[BASE_KINDS * BASE_KINDS * BASE_KINDS];

    public KernelTable(Arithmetic arithmetic) {
        this(arithmetic, HAS_VECTOR_API);
    }

    KernelTable(Arithmetic arithmetic, boolean vectors) {
        this.arithmetic = arithmetic;
        vectorOp = vectors && arithmetic instanceof Arithmetic.Scalar scalar ? scalar.vectorOp() : null;
    }

    /** Returns the index of a combination, for {@link #apply}. */
    public static int combination(BaseKind left, BaseKind right, BaseKind result) {
        return (left.index() * BASE_KINDS + right.index()) * BASE_KINDS + result.index();
    }

    public void apply(
            int combination,
            Object left,
            long leftOffset,
            Object right,
            long rightOffset,
            Object result,
            long resultOffset,
            int bytes) {
        int whole = vectorOp == null ? 0 : bytes & -MAX_VECTOR_BYTES;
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
                vectors ? "VectorKernel" : plainTemplate,
                Kernel.class,
                kinds[combination / BASE_KINDS / BASE_KINDS],
                kinds[combination / BASE_KINDS % BASE_KINDS],
                kinds[combination % BASE_KINDS],
                vectors ? requireNonNull(vectorOp) : arithmetic);
    }
}
