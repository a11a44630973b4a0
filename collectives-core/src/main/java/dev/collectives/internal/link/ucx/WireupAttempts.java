package dev.collectives.internal.link.ucx;

import dev.collectives.ucx.UcxEndpoint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The endpoints that have been made to one peer, of which the first that the peer answers is used.
 *
 * <p>Over shared memory, UCX drops a request to connect if its receiver has no file descriptor, and never sends it again.
 * So a new endpoint is tried from time to time. None closes before the others do, because UCX may have paired it with
 * the endpoint that the peer uses.
 */
final class WireupAttempts {
    /** A heartbeat with this word names no process, so its receiver ignores it. */
    static final long NO_HEARTBEAT = 0;

    private final List<UcxEndpoint> endpoints = new ArrayList<>(1);
    private int heartbeatsSinceLast;

    /** UCX holds a heartbeat back until the peer has answered the endpoint's request. */
    void add(UcxEndpoint endpoint) {
        endpoints.add(endpoint);
        heartbeatsSinceLast = 0;
        endpoint.sendHeartbeat(NO_HEARTBEAT);
    }

    boolean isEmpty() {
        return endpoints.isEmpty();
    }

    /** Heartbeats measure the wait, since they are due several times within the failure timeout. */
    void countHeartbeat() {
        heartbeatsSinceLast++;
    }

    /** Each attempt gets longer than the one before it, so that a peer that is only paused costs few. */
    boolean isAnotherDue() {
        return endpoints.isEmpty() || heartbeatsSinceLast > endpoints.size() + 1;
    }

    @Nullable
    UcxEndpoint answered() {
        for (int i = 0; i < endpoints.size(); i++) {
            if (!endpoints.get(i).isSendingHeartbeat()) {
                return endpoints.get(i);
            }
        }
        return null;
    }

    void close() {
        for (int i = 0; i < endpoints.size(); i++) {
            endpoints.get(i).close();
        }
    }
}
