package dev.collectives.internal.kernel;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.view.Carrier;
import org.jspecify.annotations.Nullable;

/**
 * Holds one operator's kernels, for every combination of base kinds. They use vectors if the JVM has the Vector API,
 * and otherwise a plain loop that gives the same bits. It is thread-safe, because a race only creates a second, equal
 * kernel.
 */
public final class Kernels {
    static final int WIDEST_VECTOR = 64;

    private static final boolean HAS_VECTOR_API =
            ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
    private static final int CARRIERS = Carrier.values().length;

    private final Arithmetic arithmetic;
    private final Arithmetic.@Nullable Lanes lanes;
    private final @Nullable Kernel[] plain = new Kernel[CARRIERS * CARRIERS * CARRIERS];
    private final @Nullable Kernel[] vector = new Kernel[CARRIERS * CARRIERS * CARRIERS];

    public Kernels(Arithmetic arithmetic) {
        this(arithmetic, HAS_VECTOR_API);
    }

    Kernels(Arithmetic arithmetic, boolean vectors) {
        this.arithmetic = arithmetic;
        lanes = vectors && arithmetic instanceof Arithmetic.Scalar scalar ? scalar.lanes() : null;
    }

    /** Returns the index of a combination, for {@link #apply}. */
    public static int combination(Carrier left, Carrier right, Carrier result) {
        return (left.index() * CARRIERS + right.index()) * CARRIERS + result.index();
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
        int whole = lanes == null ? 0 : bytes & -WIDEST_VECTOR;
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
        @Nullable Kernel[] table = vectors ? vector : plain;
        Kernel kernel = table[combination];
        if (kernel == null) {
            kernel = load(vectors, combination);
            table[combination] = kernel;
        }
        return kernel;
    }

    private Kernel load(boolean vectors, int combination) {
        Carrier[] carriers = Carrier.values();
        String plainTemplate = arithmetic instanceof Arithmetic.Pair ? "PairKernel" : "ScalarKernel";
        return Templates.instantiate(
                vectors ? "VectorKernel" : plainTemplate,
                Kernel.class,
                carriers[combination / CARRIERS / CARRIERS],
                carriers[combination / CARRIERS % CARRIERS],
                carriers[combination % CARRIERS],
                vectors ? requireNonNull(lanes) : arithmetic);
    }
}
