package dev.collectives;

import java.util.function.Supplier;

/** Runs a job that outlives lost ranks, and takes in new ones. */
public interface ElasticRunner {
    /**
     * Runs a job on every rank until it has returned on all, and returns this rank's result. Every process calls it,
     * replacements too. Whenever the membership changes, the world {@linkplain CollectiveCluster#recover recovers} and the
     * job is entered again on every rank, with one and the same committed state.
     *
     * <p>If the job throws for a reason of its own, the world is aborted and that exception is thrown here; a checked one
     * as the cause of a {@link CollectiveException}. If its thread is interrupted, this rank leaves the world, and the others go on.
     *
     * @param initial gives the state before the first commit. Only rank 0 calls it
     */
    <S> S run(Class<S> type, Supplier<S> initial, ElasticJob<S> job);
}
