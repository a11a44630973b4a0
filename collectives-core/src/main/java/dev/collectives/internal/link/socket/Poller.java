package dev.collectives.internal.link.socket;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the sockets that have work, and sleeps until one has.
 *
 * <p>A selector serves one thread at a time, and the progress thread sleeps without the engine's lock. So each socket is
 * registered twice: with a selector that is polled under that lock, and with one to sleep on.
 */
final class Poller implements AutoCloseable {
    /** Something that does the work of one socket. */
    abstract static class Source {
        private boolean isDue;

        /** Does what it can without blocking, and returns whether anything happened. */
        abstract boolean poll();

        /** Returns the socket that this waits to write to or to connect, if there is one. */
        abstract @Nullable SocketChannel awaitsOutput();

        /** Returns whether a poll would do something now, which no selector knows of. */
        boolean isReady() {
            return false;
        }
    }

    private final Selector polled;
    private final Selector slept;
    private final ReentrantLock sleeping = new ReentrantLock();

    /** The sources that the next round polls. */
    private final List<Source> due = new ArrayList<>();

    @SuppressWarnings("UnnecessaryLambda") // A method reference would be allocated in each round.
    private final Consumer<SelectionKey> onReadable = key -> pollAgain((Source) key.attachment());

    /** The keys that sleep until their socket takes output. */
    private List<SelectionKey> awaitingOutput = List.of();

    private boolean hasClosedSockets;

    Poller() throws IOException {
        polled = Selector.open();
        try {
            slept = Selector.open();
        } catch (IOException e) {
            polled.close();
            throw e;
        }
    }

    /** Has a source polled whenever a channel has input. This replaces the channel's earlier source. */
    void register(SelectableChannel channel, Source source) throws ClosedChannelException {
        int input = channel instanceof ServerSocketChannel ? SelectionKey.OP_ACCEPT : SelectionKey.OP_READ;
        channel.register(polled, input, source);
        channel.register(slept, input);
        wake();
    }

    /** Has the next round poll a source, even without input. */
    void pollAgain(Source source) {
        if (!source.isDue) {
            due.add(source);
            source.isDue = true;
        }
    }

    boolean hasDue() {
        return !due.isEmpty();
    }

    /** Notes that a registered channel has been closed, whose descriptor both selectors still hold. */
    void closed() {
        hasClosedSockets = true;
    }

    boolean poll() throws IOException {
        polled.selectNow(onReadable);
        boolean happened = false;
        for (int left = due.size(); left > 0; left--) {
            Source source = due.removeFirst();
            source.isDue = false;
            try {
                happened |= source.poll();
            } catch (OutOfMemoryError e) {
                pollAgain(source);
                throw e;
            }
        }
        if (hasClosedSockets) {
            releaseDescriptors();
        }
        return happened;
    }

    /** Says whether a listener's connections end a sleep. They must not while it cannot accept them. */
    void wakeFor(ServerSocketChannel listener, boolean accepts) {
        listener.keyFor(slept).interestOps(accepts ? SelectionKey.OP_ACCEPT : 0);
    }

    /** Prepares for {@link #sleep}, or returns false if there is work. */
    boolean arm() {
        if (due.isEmpty() && awaitingOutput.isEmpty()) {
            return true;
        }
        if (due.stream().anyMatch(Source::isReady)) {
            return false;
        }
        List<SelectionKey> keys = due.stream()
                .map(Source::awaitsOutput)
                .filter(Objects::nonNull)
                .map(channel -> channel.keyFor(slept))
                .toList();
        if (!keys.equals(awaitingOutput)) {
            awaitingOutput.stream().filter(SelectionKey::isValid).forEach(key -> key.interestOps(SelectionKey.OP_READ));

            keys.forEach(key -> key.interestOpsOr(
                    ((SocketChannel) key.channel()).isConnected() ? SelectionKey.OP_WRITE : SelectionKey.OP_CONNECT));
            awaitingOutput = keys;
            wake();
        }
        return true;
    }

    /** It runs without the engine's lock. */
    void sleep(int millis) throws IOException {
        if (sleeping.tryLock()) {
            try {
                slept.select(_ -> {}, Math.max(1, millis));
            } finally {
                sleeping.unlock();
            }
        }
    }

    /** Ends the current sleep, or else the next one. Any change of keys needs that too, since a sleep does not see it. */
    void wake() {
        slept.wakeup();
    }

    @Override
    public void close() throws IOException {
        try (polled) {
            slept.close();
        }
    }

    private void releaseDescriptors() throws IOException {
        if (sleeping.tryLock()) {
            try {
                slept.selectNow(_ -> {});
                hasClosedSockets = false;
            } finally {
                sleeping.unlock();
            }
        }
        // Selecting has used up any wake-up that was meant for the next sleep.
        wake();
    }
}
