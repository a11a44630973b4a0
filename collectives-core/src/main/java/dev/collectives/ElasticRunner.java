package dev.collectives;

import java.util.function.Supplier;

/**
 * Runs a job that survives the loss of ranks, and takes in new ones. Inject it, or get it from {@link
 * CollectiveWorld#elastic}.
 */
public interface ElasticRunner {
    /**
     * Runs a job on every rank until it has returned on all, and returns this rank's result. Every process calls it,
     * including replacements. Whenever the membership changes, the world {@linkplain CollectiveCluster#recover
     * recovers} and the job is entered again on every rank, with the same committed state.
     *
     * <p>If the job throws for another reason, the world is aborted and that exception is thrown here. A checked one
     * becomes the cause of a {@link CollectiveException}. If the job's thread is interrupted, this rank leaves the
     * world, and the others continue.
     *
     * <p>With {@code collectives.elastic.directory}, commits are also saved there, and a run that finds a checkpoint
     * resumes from it, with any number of ranks. It throws a {@link CollectiveException} if none opens, or if its last
     * commit cannot be saved.
     *
     * @param initial supplies the state before the first commit. Only rank 0 calls it
     * @throws IllegalStateException if the world has no {@link ObjectCodec} and the type is not an array of primitives.
     *     Nothing has been sent, and the world stays usable
     */
    <S> S run(Class<S> type, Supplier<S> initial, ElasticJob<S> job);
}
