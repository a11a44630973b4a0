package dev.collectives.plan;

/**
 * What a planner can plan.
 *
 * <p>In broadcast, reduce, allreduce and the scans, the input and output are one vector, which a plan cuts into as many
 * blocks as it likes. In the others a block is one rank's share: a buffer has one for each rank, or just block 0. A
 * broadcast's root has only an input, and its other ranks only an output.
 */
public enum Operation {
    BARRIER,
    BROADCAST,
    REDUCE,
    ALL_REDUCE,
    REDUCE_SCATTER,
    SCAN,
    EXCLUSIVE_SCAN,
    GATHER,
    SCATTER,
    ALL_GATHER,
    ALL_TO_ALL,
    /** Only a block's two ends know its length, so a plan has no scratch. */
    GATHER_V,
    /** Only a block's two ends know its length, so a plan has no scratch. */
    SCATTER_V,
    ALL_GATHER_V,
    /** Only a block's two ends know its length, so a plan has no scratch. */
    ALL_TO_ALL_V,
    REDUCE_SCATTER_V
}
