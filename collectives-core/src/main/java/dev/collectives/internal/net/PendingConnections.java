package dev.collectives.internal.net;

import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.BiConsumer;

/**
 * The connections that a port has accepted, and that have not yet shown who they are. Their number and their time are
 * bounded, so strangers can neither use up a rank's memory nor keep its peers out. It is not thread-safe.
 *
 * @param <T> what the port keeps for a connection
 */
public final class PendingConnections<T> {
    public static final int MAX_CONNECTIONS = 128;

    /** A connection keeps its place for at least this long, so that many peers at once do not displace each other. */
    private static final long GRACE_NANOS = 500_000_000;

    private final SequencedMap<T, Long> acceptedAt = new LinkedHashMap<>();
    private final Ticker ticker;
    private final BiConsumer<T, String> refuse;

    /** {@code refuse} closes a connection that has been removed, and gets the reason. */
    public PendingConnections(Ticker ticker, BiConsumer<T, String> refuse) {
        this.ticker = ticker;
        this.refuse = refuse;
    }

    /** Returns whether to accept another. If not, it waits in the kernel's backlog. */
    public boolean hasRoom() {
        return acceptedAt.size() < MAX_CONNECTIONS || oldestExceeds(GRACE_NANOS);
    }

    public void add(T connection) {
        if (acceptedAt.size() >= MAX_CONNECTIONS) {
            refuse.accept(acceptedAt.pollFirstEntry().getKey(), Refusals.DISPLACED);
        }
        acceptedAt.put(connection, ticker.nanos());
    }

    public void remove(T connection) {
        acceptedAt.remove(connection);
    }

    /** Refuses those whose time is up. */
    public void expire() {
        while (oldestExceeds(Timeouts.HELLO.toNanos())) {
            refuse.accept(acceptedAt.pollFirstEntry().getKey(), Refusals.SILENT);
        }
    }

    public List<T> all() {
        return List.copyOf(acceptedAt.keySet());
    }

    private boolean oldestExceeds(long nanos) {
        return !acceptedAt.isEmpty() && ticker.nanos() - acceptedAt.firstEntry().getValue() >= nanos;
    }
}
