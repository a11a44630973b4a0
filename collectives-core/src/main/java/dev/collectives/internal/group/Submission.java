package dev.collectives.internal.group;

import static java.util.Objects.requireNonNull;

import dev.collectives.ObjectCodec;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A job that waits on the rank where it was submitted.
 *
 * @param order what the other ranks need: the name and the encoded argument
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Submission<R>(byte[] order, Class<R> resultType, ObjectCodec codec, CompletableFuture<R> future) {
    /** Dependent actions are the user's code, which may submit and wait, so they get a thread of their own. */
    void succeed(@Nullable Object result) {
        Thread.startVirtualThread(() -> {
            try {
                future.complete(convert(result));
            } catch (RuntimeException e) {
                future.completeExceptionally(new IllegalArgumentException(
                        "The job returned a "
                                + requireNonNull(result).getClass().getName() + ", which is no " + resultType.getName(),
                        e));
            }
        });
    }

    void fail(Throwable cause) {
        Thread.startVirtualThread(() -> future.completeExceptionally(cause));
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // Class.cast would refuse a primitive's box. A null is the job's own.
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
