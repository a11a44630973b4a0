package dev.collectives;

import org.jspecify.annotations.Nullable;

/**
 * Work that all ranks do together on request. Declare it as a bean on every rank: the bean's name is the job's.
 *
 * @param <A> the argument, which reaches each rank through the {@link ObjectCodec}
 * @param <R> the result. Only the submitting rank's is used
 */
@FunctionalInterface
public interface CollectiveJob<A extends @Nullable Object, R extends @Nullable Object> {
    /** The template is of a group that only jobs use, with the world's ranks. Do not keep it after returning. */
    R run(CollectiveTemplate collectives, A argument) throws Exception;
}
