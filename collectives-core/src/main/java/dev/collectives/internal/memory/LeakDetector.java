package dev.collectives.internal.memory;

import dev.collectives.internal.concurrent.LibraryThreads;
import java.lang.ref.Cleaner.Cleanable;
import java.lang.ref.PhantomReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports a resource that the user can no longer close, with the place where it was made. Using it costs nothing more.
 * This polls only while a resource is open, because the thread of a {@code Cleaner} would outlive all worlds.
 */
public final class LeakDetector {
    private static final Logger LOG = LoggerFactory.getLogger("dev.collectives.Leaks");
    private static final long POLL_NANOS = 500_000_000;
    private static final Set<Tracker> TRACKERS = ConcurrentHashMap.newKeySet();

    private static boolean polling;

    private LeakDetector() {}

    private static final class Tracker extends PhantomReference<Object> implements Cleanable {
        private final Throwable origin = new Throwable("It was made here");
        private final String what;
        private final BooleanSupplier isOpen;

        Tracker(Object handle, String what, BooleanSupplier isOpen) {
            super(handle, null);
            this.what = what;
            this.isOpen = isOpen;
        }

        void check() {
            boolean collected = refersTo(null);
            if (!isOpen.getAsBoolean()) {
                clean();
            } else if (collected && TRACKERS.remove(this)) {
                LOG.warn("{} was never closed, and keeps its memory until the world closes", what, origin);
            }
        }

        @Override
        public void clean() {
            TRACKERS.remove(this);
        }
    }

    /**
     * Logs a warning if the handle is collected while the resource is open. The resource stays open, because a slice or
     * a pending call may still use it.
     *
     * @param isOpen must not refer to the handle, and runs without a lock
     * @return what to clean once the resource is closed. It is otherwise kept until the next poll
     */
    public static Cleanable track(Object handle, String what, BooleanSupplier isOpen) {
        Tracker tracker = new Tracker(handle, what, isOpen);
        TRACKERS.add(tracker);
        startPolling();
        return tracker;
    }

    private static synchronized void startPolling() {
        if (!polling) {
            LibraryThreads.poll(POLL_NANOS, () -> {
                TRACKERS.forEach(Tracker::check);
                return stopIfNoneIsOpen();
            });
            polling = true;
        }
    }

    private static synchronized boolean stopIfNoneIsOpen() {
        polling = !TRACKERS.isEmpty();
        return !polling;
    }
}
