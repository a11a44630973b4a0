package dev.collectives.internal.tooling;

import dev.collectives.internal.kernel.KernelTable;

/** Lets a benchmark reach the state of a process that has run for long. */
public final class VectorLoops {
    private VectorLoops() {}

    /** From now on, has each vector loop compiled at its first use, without waiting to see that it is worth it. */
    public static void compileAtFirstUse() {
        KernelTable.promoteAtFirstUse();
    }
}
