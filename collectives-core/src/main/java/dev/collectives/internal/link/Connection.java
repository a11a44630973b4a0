package dev.collectives.internal.link;

import dev.collectives.internal.net.TlsReport;
import dev.collectives.ucx.UcxEndpointReport;
import java.util.Optional;

/** A {@link ControlLink}'s connection to one peer. Sending never blocks, and never waits behind payload. */
public interface Connection {
    void sendMessage(byte[] message);

    /** Sends one word without allocating. It may drop the word if the previous one has not left yet. */
    void sendHeartbeat(long word);

    /** Returns whether channels can be opened and memory attached. Messages can be sent before that. */
    boolean isEstablished();

    /** Returns whether this process cannot begin to connect yet, so that the peer has not been asked anything. */
    default boolean isPostponed() {
        return false;
    }

    /** Returns whether the connection is open and has no faster way to the peer than TCP. */
    boolean isTcpOnly();

    /** Returns UCX's description of the connection, if it is an open one of UCX's. */
    default Optional<UcxEndpointReport> report() {
        return Optional.empty();
    }

    /** Returns the cipher and the peer's certificate, if the connection is open and under TLS. */
    default Optional<TlsReport> tls() {
        return Optional.empty();
    }

    boolean isClosed();

    /** Closes at once, which fails all that is in flight. */
    void close();
}
