package dev.collectives.internal.link;

import dev.collectives.internal.wire.MemberRecord;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The link that reaches every peer. Besides payload, it carries the control messages and the heartbeats, and the
 * progress thread sleeps on it. A process has exactly one, unless it is alone in its world.
 */
public interface ControlLink extends Link, AutoCloseable {
    /**
     * Starts to connect to a peer.
     *
     * @param onFailure gets the reason if the connection fails later. It runs inside a call of this link, and must not use
     *     the link
     * @throws LinkFailure if connecting fails at once
     */
    Connection connect(LinkPeer peer, Consumer<String> onFailure);

    /** Closes any connection that a process has made to this one, and refuses its later ones. */
    void ban(MemberRecord process);

    /**
     * Sets the handler of the heartbeats that arrive. It runs inside a call of this link, and must not use the link.
     */
    void onHeartbeat(LongConsumer handler);

    boolean hasMessages();

    /** Removes and returns the oldest control message that has arrived, or null if there is none. */
    byte @Nullable [] pollMessage();

    /**
     * Notes that something waits for this link. Progress can cost a system call, so a busy rank makes it only on
     * request.
     */
    void requestProgress();

    boolean needsProgress();

    /** Sends and receives what it can without blocking, and returns whether anything happened. */
    boolean progress();

    /** Prepares for {@link #awaitEvent}. Returns false if there is work, which needs {@link #progress} first. */
    boolean arm();

    /** Sleeps until the armed link has work. The progress thread calls this without the engine's lock. */
    void awaitEvent(int timeoutMillis);

    /** Ends an {@link #awaitEvent}. */
    void wake();

    /** Returns the means to share memory with peers on this host, or null if this link has none. */
    @Nullable
    MemoryMapper memoryMapper();

    /** Closes all connections, and frees all memory of this link and of its mapper. */
    @Override
    void close();
}
