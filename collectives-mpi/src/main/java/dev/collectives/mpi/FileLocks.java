package dev.collectives.mpi;

import dev.collectives.CollectiveTemplate;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.util.concurrent.locks.LockSupport;

/** Runs work under the system's lock on a file, which excludes other processes and is freed if its holder dies. */
final class FileLocks {
    private static final long PAUSE_NANOS = 100_000;

    private FileLocks() {}

    /** The wait ends if the group breaks, as it does when the holder has stopped. */
    static <T> T holding(FileChannel file, boolean shared, CollectiveTemplate ranks, FileErrors.Access<T> work)
            throws IOException {
        while (true) {
            // The system counts all threads of a JVM as one holder.
            synchronized (FileLocks.class) {
                try (FileLock lock = file.tryLock(0, Long.MAX_VALUE, shared)) {
                    if (lock != null) {
                        return work.run();
                    }
                }
            }
            ranks.probe(CollectiveTemplate.NO_RANK, 0);
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("the wait for its lock was interrupted");
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }
}
