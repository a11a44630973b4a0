package dev.collectives.internal.jobs;

import static java.util.Objects.requireNonNull;

import dev.collectives.ObjectCodec;
import dev.collectives.internal.concurrent.LibraryThreads;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A job that waits on the rank where it was submitted.
 *
 * @param request the job's name and encoded argument, as they are broadcast
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record JobSubmission<R>(byte[] request, Class<R> resultType, ObjectCodec codec, CompletableFuture<R> future) {
    /**
     * Completes the future on another thread, because its dependent actions are user code that may submit a job and wait.
     */
    void succeed(@Nullable Object result) {
        LibraryThreads.execute(() -> {
            try {
                future.complete(convert(result));
            } catch (RuntimeException e) {
                future.completeExceptionally(new IllegalArgumentException(
                        "The job returned a "
                                + requireNonNull(result).getClass().getName() + ", which is no " + resultType.getName()
                                + ": " + e.getMessage(),
                        e));
            } catch (Error e) {
                future.completeExceptionally(e);
            }
        });
    }

    void fail(Throwable cause) {
        LibraryThreads.execute(() -> future.completeExceptionally(cause));
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // Class.cast would refuse a primitive's box. A job may return null.
    private R convert(@Nullable Object result) {
        if (result == null || resultType == Void.class || resultType == void.class) {
            return null;
        }
        return (R)
                (resultType.isInstance(result)
                        ? result
                        : codec.decode(codec.encode(result, result.getClass()), resultType));
    }
}
