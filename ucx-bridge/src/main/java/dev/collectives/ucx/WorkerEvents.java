package dev.collectives.ucx;

import static dev.collectives.ucx.LibcStructs.PollFd.POLLIN;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.collectives.ucx.LibcStructs.PollFd;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Waits for a worker's events, and decides when its TCP sockets may accept connections.
 *
 * <p>If UCX's own thread finds no file descriptor for a new connection, it closes the listening socket for good. So it
 * is told of new connections only while descriptors are free. Until then they wait in the kernel's backlog.
 */
final class WorkerEvents {
    private static final CFunction MODIFY_HANDLER = CFunction.of(UcxLibrary.symbols(), "ucs_async_modify_handler");
    private static final int UCS_EVENT_SET_EVREAD = 1;
    private static final int UCS_EVENT_SET_EVERR = 4;

    private static final long CHECK_INTERVAL_NANOS = 1_000_000;
    /** Calls whose readings of the clock are this close together come from a thread that spins. */
    private static final long SPINNING_NANOS = 100_000;

    private static final int MAX_CALLS_PER_READING = 32;
    private static final long POLL_FD_BYTES = PollFd.LAYOUT.byteSize();

    private final List<Integer> sockets = new ArrayList<>();

    /** Holds the worker's event descriptor, and then the sockets. */
    private MemorySegment pollFds = Arena.ofAuto().allocate(PollFd.LAYOUT);

    private long checkedAt = System.nanoTime();
    private long clockReadAt = checkedAt;
    private int callsPerReading = 1;
    private int callsSinceReading;
    private boolean accepting;
    private volatile boolean lacksDescriptors;

    /** The inode tells a socket from an earlier one that had the same descriptor. */
    private record ListeningSocket(int descriptor, Path inode) {}

    /** Runs an action, and takes charge of the sockets on which UCX has begun to listen meanwhile. */
    <T> T adoptSocketsOf(Supplier<T> action) {
        synchronized (WorkerEvents.class) {
            Set<ListeningSocket> before = listeningSockets();
            T result = action.get();
            for (ListeningSocket socket : listeningSockets()) {
                // UCX has no handler for a socket of the application's.
                if (!before.contains(socket) && notifyUcx(socket.descriptor, accepting) == Ucp.OK) {
                    sockets.add(socket.descriptor);
                }
            }
            pollFds = Arena.ofAuto().allocate(PollFd.LAYOUT, 1 + sockets.size()).copyFrom(pollFds);
            for (int i = 0; i < sockets.size(); i++) {
                watch(1 + i, sockets.get(i));
            }
            return result;
        }
    }

    void watchWorker(int descriptor) {
        watch(0, descriptor);
    }

    /** Lets UCX accept the connections that wait, if there are descriptors for them. It allocates nothing. */
    void progress() {
        if (++callsSinceReading >= callsPerReading) {
            checkIfDue();
        }
    }

    /** A thread that spins reads the clock ever more rarely. One that sleeps between its calls reads it each time. */
    private void checkIfDue() {
        long now = System.nanoTime();
        callsPerReading = now - clockReadAt < SPINNING_NANOS ? Math.min(2 * callsPerReading, MAX_CALLS_PER_READING) : 1;
        callsSinceReading = 0;
        clockReadAt = now;
        if (now - checkedAt >= CHECK_INTERVAL_NANOS) {
            checkedAt = now;
            boolean waiting = Libc.poll(pollFds.address() + POLL_FD_BYTES, sockets.size(), 0);
            lacksDescriptors = waiting && !FileDescriptors.sufficeToConnect();
            setAccepting(waiting && !lacksDescriptors);
        }
    }

    /** A connection that cannot be accepted would end every wait at once, so it is then left out. */
    boolean await(int timeoutMillis) {
        return Libc.poll(pollFds.address(), lacksDescriptors ? 1 : 1 + sockets.size(), timeoutMillis);
    }

    private void setAccepting(boolean wanted) {
        for (int i = 0; (wanted || accepting) && i < sockets.size(); i++) {
            if (sockets.get(i) >= 0 && Libc.isListening(sockets.get(i))) {
                notifyUcx(sockets.get(i), wanted);
            } else {
                // UCX has closed it, because another thread took the descriptors first. Linux skips a negative one.
                sockets.set(i, -1);
                watch(1 + i, -1);
            }
        }
        accepting = wanted;
    }

    private void watch(int index, int descriptor) {
        pollFds.set(JAVA_INT, index * POLL_FD_BYTES + PollFd.FD, descriptor);
        pollFds.set(JAVA_SHORT, index * POLL_FD_BYTES + PollFd.EVENTS, POLLIN);
    }

    private static int notifyUcx(int socket, boolean wanted) {
        int events = wanted ? UCS_EVENT_SET_EVREAD | UCS_EVENT_SET_EVERR : 0;
        return (byte) MODIFY_HANDLER.invoke(socket, events, 0, 0, 0, 0, 0);
    }

    /** UCX does not tell its descriptors. */
    private static Set<ListeningSocket> listeningSockets() {
        Set<ListeningSocket> found = new HashSet<>();
        try (DirectoryStream<Path> links = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path link : links) {
                int descriptor = Integer.parseInt(link.getFileName().toString());
                try {
                    if (Libc.isListening(descriptor)) {
                        found.add(new ListeningSocket(descriptor, Files.readSymbolicLink(link)));
                    }
                } catch (NoSuchFileException _) {
                    // Another thread has closed it.
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found;
    }
}
