package dev.collectives.internal.memory;

import dev.collectives.internal.concurrent.LibraryThreads;
import java.lang.ref.Cleaner;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports a resource that the user can no longer close, with the place where it was made. Using it costs nothing more. */
public final class LeakDetector {
    private static final Logger LOG = LoggerFactory.getLogger("dev.collectives.Leaks");
    private static final Cleaner CLEANER = Cleaner.create(body -> LibraryThreads.unstarted("collectives-leaks", body));

    private LeakDetector() {}

    /**
     * Logs a warning if the handle is collected while the resource is open. The resource stays open, because a slice or
     * a pending call may still use it.
     *
     * @param isOpen must not refer to the handle, and runs without a lock
     * @return what to clean once the resource is closed. It is otherwise kept until after the next collection
     */
    public static Cleaner.Cleanable track(Object handle, String what, BooleanSupplier isOpen) {
        Throwable origin = new Throwable("It was made here");
        return CLEANER.register(handle, () -> {
            if (isOpen.getAsBoolean()) {
                LOG.warn("{} was never closed, and keeps its memory until the world closes", what, origin);
            }
        });
    }
}
