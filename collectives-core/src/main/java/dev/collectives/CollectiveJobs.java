package dev.collectives;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link CollectiveJob}s on all ranks, one at a time and in one agreed order. Any thread of any rank may submit a
 * job. The starter provides this as a bean.
 */
public interface CollectiveJobs {
    /**
     * Queues a job. The future gets this rank's result once the job has returned on all ranks. It fails with a
     * {@link CollectiveException} that names the first rank on which the job threw, or that was lost. Cancelling it
     * withdraws a job that has not begun.
     *
     * @throws IllegalArgumentException if there is no such job, or the argument does not fit it
     * @throws IllegalStateException if this rank's queue is full, or the application has closed
     */
    <R> CompletableFuture<R> submit(String name, @Nullable Object argument, Class<R> resultType);
}
