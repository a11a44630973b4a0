package dev.collectives.plan;

/**
 * The operations that a planner can plan.
 *
 * <p>In broadcast, reduce, allreduce and the scans, the input and the output are each one vector, which a plan cuts
 * into as many blocks as it likes. In the other operations, a block is one rank's share, and a buffer holds either one
 * block for each rank or only block 0. The root of a broadcast has only an input, and the other ranks have only an
 * output.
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
    /** Only a block's sender and receiver know its length, so a plan cannot use scratch. */
    GATHER_V,
    /** Only a block's sender and receiver know its length, so a plan cannot use scratch. */
    SCATTER_V,
    ALL_GATHER_V,
    /** Only a block's sender and receiver know its length, so a plan cannot use scratch. */
    ALL_TO_ALL_V,
    REDUCE_SCATTER_V
}
