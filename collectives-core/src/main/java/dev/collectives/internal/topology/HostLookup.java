package dev.collectives.internal.topology;

import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Resolves host names within a deadline. The system's lookup has none and ignores interrupts, so another thread makes it. */
public final class HostLookup {
    private static final long POLL_MILLIS = 20;

    /** Callers share a name's lookup, so a name server that hangs holds one thread for each name. */
    private static final Map<String, FutureTask<List<InetAddress>>> PENDING = new ConcurrentHashMap<>();

    private HostLookup() {}

    /** Returns the host's addresses, or none if it is unknown or the lookup is cut off. */
    public static List<InetAddress> addressesIfKnown(String host) {
        try {
            return addresses(host, Deadline.after(Timeouts.HOST_LOOKUP, Ticker.SYSTEM));
        } catch (UnknownHostException | InterruptedIOException e) {
            return List.of();
        }
    }

    /**
     * Returns the host's addresses, the preferred one first.
     *
     * @throws InterruptedIOException if the deadline passes or the thread is interrupted, which it then stays
     */
    public static List<InetAddress> addresses(String host, Deadline deadline)
            throws UnknownHostException, InterruptedIOException {
        try {
            return List.of(InetAddress.ofLiteral(host));
        } catch (IllegalArgumentException notALiteral) {
            return await(host, start(host), deadline);
        }
    }

    private static FutureTask<List<InetAddress>> start(String host) {
        return PENDING.computeIfAbsent(host, _ -> {
            FutureTask<List<InetAddress>> lookup = new FutureTask<>(() -> {
                try {
                    return List.of(InetAddress.getAllByName(host));
                } finally {
                    PENDING.remove(host);
                }
            });
            LibraryThreads.execute(lookup);
            return lookup;
        });
    }

    private static List<InetAddress> await(String host, FutureTask<List<InetAddress>> lookup, Deadline deadline)
            throws UnknownHostException, InterruptedIOException {
        while (true) {
            try {
                return lookup.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                if (deadline.hasPassed()) {
                    throw new InterruptedIOException("The lookup of " + host + " has not ended");
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("The lookup of " + host + " was interrupted");
            } catch (ExecutionException e) {
                throw e.getCause() instanceof UnknownHostException unknown
                        ? unknown
                        : new UnknownHostException(host + ": " + e.getCause());
            }
        }
    }
}
