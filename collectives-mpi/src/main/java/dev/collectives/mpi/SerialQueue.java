package dev.collectives.mpi;

import dev.collectives.internal.concurrent.LibraryThreads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Runs non-blocking file accesses on the library's threads, one after the other. */
final class SerialQueue {
    private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

    synchronized Pending start(Supplier<Status> access) {
        CompletableFuture<Status> result = last.handleAsync((_, _) -> access.get(), LibraryThreads::execute);
        last = result;
        return new Pending() {
            @Override
            public boolean isDone() {
                return result.isDone();
            }

            @Override
            public Status await() {
                try {
                    return result.join();
                } catch (CompletionException e) {
                    throw e.getCause() instanceof RuntimeException cause ? cause : e;
                }
            }
        };
    }

    /** Waits for the accesses that have been started. Their requests report their errors. */
    void drain() {
        CompletableFuture<?> newest;
        synchronized (this) {
            newest = last;
        }
        newest.exceptionally(_ -> null).join();
    }
}
