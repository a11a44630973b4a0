package dev.collectives;

import org.jspecify.annotations.Nullable;

/**
 * Work that all ranks do together on request. Jobs need the starter: declare one as a bean on every rank, and the
 * bean's name is the job's name.
 *
 * @param <A> the argument, which reaches each rank through the {@link ObjectCodec}
 * @param <R> the result. Only the submitting rank's is used
 */
@FunctionalInterface
public interface CollectiveJob<A extends @Nullable Object, R extends @Nullable Object> {
    /**
     * Runs this rank's part. The template has the world's ranks, in a group that only jobs use. Do not keep it after
     * returning.
     */
    R run(CollectiveTemplate collectives, A argument) throws Exception;
}
