package dev.collectives.internal.kernel;

/**
 * Combines two runs of elements into a third, which may be either of them. Each object is a resolved base of some {@code BaseKind}.
 */
abstract class Kernel {

    abstract void apply(
            Object left, long leftOffset, Object right, long rightOffset, Object result, long resultOffset, int bytes);
}
