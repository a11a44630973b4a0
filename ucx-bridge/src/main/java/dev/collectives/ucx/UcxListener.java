package dev.collectives.ucx;

import static dev.collectives.ucx.UcxStructs.ConnRequestAttr.UCP_CONN_REQUEST_ATTR_FIELD_CLIENT_ID;
import static dev.collectives.ucx.UcxStructs.ListenerAttr.UCP_LISTENER_ATTR_FIELD_SOCKADDR;
import static dev.collectives.ucx.UcxStructs.ListenerParams.UCP_LISTENER_PARAM_FIELD_CONN_HANDLER;
import static dev.collectives.ucx.UcxStructs.ListenerParams.UCP_LISTENER_PARAM_FIELD_SOCK_ADDR;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.UcxStructs.ConnRequestAttr;
import dev.collectives.ucx.UcxStructs.Handler;
import dev.collectives.ucx.UcxStructs.ListenerAttr;
import dev.collectives.ucx.UcxStructs.ListenerParams;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedSet;

/**
 * A worker's listening socket, and the endpoints of the clients that it has accepted. Those endpoints only receive.
 * Each side sends on the endpoint that it created itself, so two workers that connect to each other at once need no
 * tie-break.
 */
final class UcxListener {
    /** A process that was banned this many bans ago has long ended. */
    private static final int MAX_BANNED = 1024;

    private final UcxWorker worker;
    private final long handle;
    private final int settingsHash;
    private final NativeQueue requests = new NativeQueue();
    private final Map<UcxEndpoint, Long> clients = new HashMap<>();
    private final Queue<UcxEndpoint> failed = new ArrayDeque<>();
    private final SequencedSet<Long> banned = new LinkedHashSet<>();
    private boolean closing;

    /** Listens on the first free port of a range, or on any port if the range is 0 to 0. */
    UcxListener(UcxWorker worker, int settingsHash, InetAddress host, int firstPort, int lastPort) {
        this.worker = worker;
        this.settingsHash = settingsHash;
        // The arguments are those of ucp_listener_conn_callback_t.
        MemorySegment callback = worker.callback((request, _, _, _, _, _, _) -> {
            requests.addWord(request);
            return 0;
        });
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment parameters = Ucp.struct(arena);
            parameters.set(
                    JAVA_LONG,
                    ListenerParams.FIELD_MASK,
                    UCP_LISTENER_PARAM_FIELD_SOCK_ADDR | UCP_LISTENER_PARAM_FIELD_CONN_HANDLER);
            parameters.set(ADDRESS, ListenerParams.CONN_HANDLER + Handler.CB, callback);
            MemorySegment result = arena.allocate(JAVA_LONG);
            int status = Ucp.BUSY;
            for (int port = firstPort; port <= lastPort && status != Ucp.OK; port++) {
                SocketAddresses.set(parameters, ListenerParams.SOCKADDR, new InetSocketAddress(host, port), arena);
                status = Ucp.LISTENER_CREATE.callForStatus(worker.handle(), parameters.address(), result.address());
            }
            if (status != Ucp.OK) {
                throw new UcxSetupException(
                        "UCX cannot listen on %s, ports %d to %d: %s."
                                .formatted(host.getHostAddress(), firstPort, lastPort, Ucp.describe(status)),
                        "Widen collectives.ucx.port-range, keep tcp among collectives.ucx.transports, or set collectives.ucx.connect to address.");
            }
            handle = result.get(JAVA_LONG, 0);
        }
    }

    /**
     * Returns the client id that goes on the wire, which includes a hash of the TCP settings. A port may have passed to
     * another job, and the hash lets that job reject a client whose settings would crash it.
     */
    static long withSettingsHash(long clientId, int settingsHash) {
        return clientId << Short.SIZE | (settingsHash & 0xFFFF);
    }

    void rejectNewClients() {
        closing = true;
    }

    int port() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = Ucp.struct(arena);
            attributes.set(JAVA_LONG, ListenerAttr.FIELD_MASK, UCP_LISTENER_ATTR_FIELD_SOCKADDR);
            Ucp.require("query its listener", Ucp.LISTENER_QUERY, handle, attributes.address());
            return SocketAddresses.port(attributes, ListenerAttr.SOCKADDR);
        }
    }

    /** Handles the events that the callbacks have queued. The callbacks cannot, because they must not call into UCX. */
    void progress() {
        while (!requests.isEmpty()) {
            acceptOrReject(requests.removeWord());
        }
        for (UcxEndpoint endpoint = failed.poll(); endpoint != null; endpoint = failed.poll()) {
            clients.remove(endpoint);
            endpoint.close();
        }
    }

    void banClient(long clientId) {
        long id = withSettingsHash(clientId, settingsHash);
        banned.add(id);
        if (banned.size() > MAX_BANNED) {
            banned.removeFirst();
        }
        clients.forEach((endpoint, client) -> {
            if (client == id) {
                failed.add(endpoint);
            }
        });
        progress();
    }

    void close() {
        while (!requests.isEmpty()) {
            Ucp.LISTENER_REJECT.call(handle, requests.removeWord());
        }
        Ucp.LISTENER_DESTROY.call(handle);
    }

    private void acceptOrReject(long request) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = Ucp.struct(arena);
            attributes.set(JAVA_LONG, ConnRequestAttr.FIELD_MASK, UCP_CONN_REQUEST_ATTR_FIELD_CLIENT_ID);
            boolean known = Ucp.CONN_REQUEST_QUERY.callForStatus(request, attributes.address()) == Ucp.OK;
            long id = attributes.get(JAVA_LONG, ConnRequestAttr.CLIENT_ID);
            if (closing || !known || (short) id != (short) settingsHash || banned.contains(id)) {
                Ucp.LISTENER_REJECT.call(handle, request);
                return;
            }
            UcxEndpoint endpoint = worker.endpoint(new EndpointTarget.FromClient(request));
            clients.put(endpoint, id);
            endpoint.onFailure(_ -> failed.add(endpoint));
        } catch (UcxException clientHasGone) {
            // UCX has rejected the request, and tells the client if that is still alive.
        }
    }
}
