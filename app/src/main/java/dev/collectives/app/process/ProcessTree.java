package dev.collectives.app.process;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Every process below this JVM. Without a {@link Subreaper}, a process leaves the tree when its parent ends, so those that
 * have been seen are remembered.
 */
final class ProcessTree {
    private static final Duration GRACE = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(20);

    private final Optional<Subreaper> subreaper = Subreaper.become();
    private final Set<ProcessHandle> seen = new HashSet<>();

    private final Set<ProcessHandle> started = new HashSet<>();
    private boolean ended;

    synchronized Process start(ProcessBuilder builder) throws IOException {
        if (ended) {
            throw new IOException("stopped before all ranks had started");
        }
        Process process = builder.start();
        started.add(process.toHandle());
        return process;
    }

    /** Reaps the orphans that have exited, and returns the processes that are left. */
    synchronized List<ProcessHandle> refresh() {
        subreaper.ifPresent(reaper -> ProcessHandle.current()
                .children()
                .filter(child -> !started.contains(child))
                .forEach(reaper::reap));
        ProcessHandle.current().descendants().forEach(seen::add);
        seen.removeIf(process -> !process.isAlive());
        return List.copyOf(seen);
    }

    /** Sends SIGTERM, and SIGKILL after the grace period. Windows kills at once. Returns whether all are gone. */
    synchronized boolean terminateAll() {
        ended = true;
        return signalUntilGone(ProcessHandle::destroy) || signalUntilGone(ProcessHandle::destroyForcibly);
    }

    private boolean signalUntilGone(Consumer<ProcessHandle> signal) {
        Set<ProcessHandle> signalled = new HashSet<>();
        long deadline = System.nanoTime() + GRACE.toNanos();
        do {
            List<ProcessHandle> left = refresh();
            if (left.isEmpty()) {
                return true;
            }
            left.stream().filter(signalled::add).forEach(signal);
            LockSupport.parkNanos(POLL.toNanos());
        } while (System.nanoTime() - deadline < 0);
        return false;
    }
}
