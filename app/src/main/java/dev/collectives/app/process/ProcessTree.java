package dev.collectives.app.process;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Every process below this JVM. The JVM becomes a subreaper: Linux then makes it the parent of any descendant whose own
 * parent ends, so that none can leave the tree.
 */
final class ProcessTree {
    private static final Duration GRACE = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(20);

    private static final int PR_SET_CHILD_SUBREAPER = 36;
    private static final int WNOHANG = 1;
    private static final MethodHandle PRCTL =
            libc("prctl", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG), Linker.Option.firstVariadicArg(1));
    private static final MethodHandle WAITPID =
            libc("waitpid", FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT));

    private final Set<ProcessHandle> started = new HashSet<>();
    private boolean ended;

    ProcessTree() {
        call(PRCTL, PR_SET_CHILD_SUBREAPER, 1L);
    }

    synchronized Process start(ProcessBuilder builder) throws IOException {
        if (ended) {
            throw new IOException("stopped before all ranks had started");
        }
        Process process = builder.start();
        started.add(process.toHandle());
        return process;
    }

    /** Reaps adopted processes that have exited. The JDK reaps only the processes that it started. */
    synchronized void reapOrphans() {
        ProcessHandle.current()
                .children()
                .filter(child -> !started.contains(child))
                .forEach(orphan -> call(WAITPID, (int) orphan.pid(), MemorySegment.NULL, WNOHANG));
    }

    /** Sends SIGTERM, and SIGKILL to those that outlast the grace period. Returns whether all are gone. */
    synchronized boolean terminateAll() {
        ended = true;
        return signalUntilGone(ProcessHandle::destroy) || signalUntilGone(ProcessHandle::destroyForcibly);
    }

    private boolean signalUntilGone(Consumer<ProcessHandle> signal) {
        Set<ProcessHandle> signalled = new HashSet<>();
        long deadline = System.nanoTime() + GRACE.toNanos();
        do {
            reapOrphans();
            List<ProcessHandle> left = ProcessHandle.current().descendants().toList();
            if (left.isEmpty()) {
                return true;
            }
            left.stream().filter(signalled::add).forEach(signal);
            LockSupport.parkNanos(POLL.toNanos());
        } while (System.nanoTime() - deadline < 0);
        return false;
    }

    private static MethodHandle libc(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor, options);
    }

    private static void call(MethodHandle function, Object... arguments) {
        try {
            function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("Cannot call the C library", e);
        }
    }
}
