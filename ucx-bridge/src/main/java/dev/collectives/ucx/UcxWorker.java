package dev.collectives.ucx;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A UCX context with its one worker. It owns the endpoints, memory and requests that it creates. After it is closed,
 * using them throws.
 */
public final class UcxWorker implements AutoCloseable {
    private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final UcxContext context;
    private final long handle;
    private final int settingsHash;
    private final boolean takesDeviceMemory;
    private final Optional<String> rdmaRefusal;
    private final Arena callbacks = Arena.ofShared();
    private final ActiveMessages messages = new ActiveMessages(this);
    private final HeartbeatMessages heartbeats = new HeartbeatMessages();
    private final MemorySegment receiveInfo = Ucp.struct(Arena.ofAuto());
    private final WorkerEvents events = new WorkerEvents();
    private final List<UcxRequest> requests = new ArrayList<>();
    private final Set<AutoCloseable> owned = new LinkedHashSet<>();
    private final List<UcxRequest> closingEndpoints = new ArrayList<>();
    private final List<UcxEndpoint> endpoints = new ArrayList<>();
    private boolean hasFailedEndpoint;
    private @Nullable Throwable callbackError;

    // The arguments are those of ucp_err_handler_cb_t.
    private final MemorySegment errorCallback = callback((_, endpoint, status, _, _, _, _) -> {
        onEndpointError(endpoint, (byte) status);
        return 0;
    });

    private @Nullable UcxListener listener;
    private boolean closed;
    private boolean contextClosed;

    UcxWorker(UcxContext context, long clientId, UcxEnvironment environment) {
        this.context = context;
        settingsHash = environment.tcpSettingsHash();
        rdmaRefusal = environment.rdmaRefusal();
        try {
            handle = events.adoptSocketsOf(
                    () -> context.createWorker(UcxListener.withSettingsHash(clientId, settingsHash)));
        } catch (RuntimeException e) {
            context.close();
            throw e;
        }

        takesDeviceMemory = environment.prefersDeviceMemory()
                && UcxQuirks.takesDeviceMemoryOnAnyThread(Ucp.version())
                && (context.memoryTypes() & (1L << UcxStructs.RequestParam.UCS_MEMORY_TYPE_CUDA)) != 0;
        events.watchWorker(context.workerEventDescriptor());
        messages.listen();
        heartbeats.listen(this);
    }

    /** Loads UCX if necessary, and starts a worker. Throws {@link UcxSetupException} if either step fails. */
    public static UcxWorker start(UcxSettings settings) {
        return start(settings, 1);
    }

    /** Starts a worker that identifies itself with {@code clientId} when it connects to a listener. */
    public static UcxWorker start(UcxSettings settings, long clientId) {
        FileDescriptors.requireEnoughToStart();
        UcxEnvironment environment = new UcxEnvironment(settings);
        NetDevices.check(environment.list("NET_DEVICES"));
        if (settings.bySocket()) {
            NetDevices.requireListenerAmong(environment.list("NET_DEVICES"), settings.defaultNetDevice());
        }
        environment.adaptTo(NetDevices.rdmaPorts(), () -> LockedMemory.of(Path.of("/proc/self")));
        try {
            return environment.apply(() -> {
                UcxLibrary.load(settings.home(), settings.unpackDir());
                return new UcxWorker(UcxLibrary.newContext(), clientId, environment);
            });
        } catch (UcxException e) {
            throw new UcxSetupException(
                    "UCX cannot start with transports %s on devices %s: %s."
                            .formatted(environment.list("TLS"), environment.list("NET_DEVICES"), e.getMessage()),
                    "Check collectives.ucx.* and the UCX_* variables. The usual transports are tcp, sm, rc, ud and dc.");
        }
    }

    /** Returns the address that a peer needs to connect to this worker. */
    public byte[] address() {
        requireOpen();
        return context.workerAddress();
    }

    /**
     * Connects to a peer by its worker address.
     *
     * @param address must be intact, because UCX aborts the JVM on a corrupt address
     * @param onFailure receives UCX's reason. It runs inside {@link #progress}, and must not use this worker
     */
    public UcxEndpoint connect(byte[] address, Consumer<String> onFailure) {
        return endpoint(new EndpointTarget.ToWorker(address)).onFailure(onFailure);
    }

    /** Connects to a peer's listener. {@code onFailure} has the same rules as for a connection by worker address. */
    public UcxEndpoint connect(InetSocketAddress address, Consumer<String> onFailure) {
        return endpoint(new EndpointTarget.ToListener(address)).onFailure(onFailure);
    }

    /** Listens on the first free port of a range, or on any port if the range is 0 to 0. Returns the port. */
    public int listen(InetAddress host, int firstPort, int lastPort) {
        listener = events.adoptSocketsOf(() -> new UcxListener(this, settingsHash, host, firstPort, lastPort));
        return listener.port();
    }

    /**
     * Disconnects a client of this worker's listener, and rejects it from now on. Transfers in progress from that
     * client fail.
     */
    public void banClient(long clientId) {
        if (listener != null) {
            listener.banClient(clientId);
        }
    }

    UcxEndpoint endpoint(EndpointTarget target) {
        endpoints.add(own(new UcxEndpoint(this, target, errorCallback)));
        return endpoints.getLast();
    }

    /** Returns a function pointer that lives as long as this worker. The next {@link #progress} throws what it has thrown. */
    MemorySegment callback(CCallback callback) {
        return Upcall.pointerTo(callbacks, thrown -> callbackError = thrown, callback);
    }

    /** Only notes the error, because the heap may have no room for its description. */
    private void onEndpointError(long endpoint, byte status) {
        for (int i = 0; i < endpoints.size(); i++) {
            if (endpoints.get(i).handle() == endpoint) {
                endpoints.get(i).failed(status);
                hasFailedEndpoint = true;
            }
        }
    }

    public UcxMemory allocate(long bytes) {
        requireOpen();
        return own(new UcxMemory(this, context.handle(), 0, bytes));
    }

    /** Maps a peer's {@link UcxMemory} without an endpoint, or throws {@link UcxException} if that cannot be done. */
    public UcxAttachment attachSegment(long remoteAddress, byte[] key) {
        requireOpen();
        return own(new UcxAttachment(this, remoteAddress, key));
    }

    /** Registers memory, which must outlive the registration. Throws {@link UcxException} if UCX refuses. */
    public UcxMemory register(MemorySegment memory) {
        requireOpen();
        return own(new UcxMemory(this, context.handle(), memory.address(), memory.byteSize()));
    }

    /** Returns a new request for sends and receives. The worker keeps each request until it closes, so reuse them. */
    public UcxRequest newRequest() {
        requireOpen();
        requests.add(new UcxRequest(this));
        return requests.getLast();
    }

    /** Starts a receive of the oldest message whose tag equals {@code tag} in the bits of {@code mask}. */
    public void receive(UcxRequest request, long address, long bytes, long tag, long mask) {
        receive(request, null, address, bytes, tag, mask);
    }

    /** Starts a receive. If the memory is registered, passing its registration saves UCX a lookup. */
    public void receive(
            UcxRequest request, @Nullable UcxMemory registration, long address, long bytes, long tag, long mask) {
        request.requireIdle();
        long parameters = registration == null ? Ucp.RECEIVE_PARAMETERS : registration.receiveParameters();
        request.started(Ucp.receive(handle(), address, bytes, tag, mask, parameters), true);
    }

    /** Starts a receive into CUDA memory, if this worker {@link #takesDeviceMemory}. */
    public void receiveOnDevice(UcxRequest request, long address, long bytes, long tag, long mask) {
        request.requireIdle();
        request.started(Ucp.receive(handle(), address, bytes, tag, mask, Ucp.DEVICE_RECEIVE_PARAMETERS), true);
    }

    /** Returns whether UCX has been built with CUDA, has found its driver, and is meant to move device memory. */
    public boolean takesDeviceMemory() {
        return takesDeviceMemory;
    }

    /** Returns why this worker leaves out the RDMA devices that its settings allow, if it does. */
    public Optional<String> rdmaRefusal() {
        return rdmaRefusal;
    }

    /** Drives all communication. Returns whether anything happened. */
    public boolean progress() {
        boolean happened = Ucp.progress(handle()) > 0 || hasFailedEndpoint;
        messages.freeCompleted();
        if (hasFailedEndpoint) {
            endpoints.forEach(UcxEndpoint::reportFailure);
            hasFailedEndpoint = false;
        }
        events.progress();
        if (listener != null) {
            listener.progress();
        }
        Throwable thrown = callbackError;
        if (thrown != null) {
            callbackError = null;
            throw new IllegalStateException("A callback of UCX has failed", thrown);
        }
        return happened;
    }

    public boolean hasMessages() {
        return messages.hasArrivals();
    }

    /** Removes and returns the oldest active message that has arrived, or returns null. */
    public byte @Nullable [] pollMessage() {
        return messages.poll();
    }

    /**
     * Sets the handler of heartbeats. It runs inside a call of this worker, and must not use this worker.
     */
    public void onHeartbeat(LongConsumer handler) {
        heartbeats.handleWith(handler);
    }

    /**
     * Prepares for {@link #awaitEvent}. Returns false if work is pending: then call {@link #progress} and try again.
     */
    public boolean arm() {
        return Ucp.arm(handle()) == Ucp.OK && !hasFailedEndpoint;
    }

    /** Sleeps until an armed worker has work. Call it without the lock, from one thread. */
    public boolean awaitEvent(int timeoutMillis) {
        return events.await(timeoutMillis);
    }

    /** Wakes the thread that is in {@link #awaitEvent}. */
    public void wake() {
        requireOpen();
        context.signalWorker();
    }

    @Override
    public void close() {
        if (!closed) {
            closeWorker();
        }
        closeAll(UcxMemory.class, UcxMemory::closeWithWorker);
        closeContextIfUnused();
    }

    private void closeWorker() {
        if (listener != null) {
            listener.rejectNewClients();
        }
        for (UcxRequest request : requests) {
            request.cancel();
        }
        closeAll(UcxAttachment.class, UcxAttachment::close);
        closeAll(UcxEndpoint.class, UcxEndpoint::close);
        // The wait is bounded, because some versions of UCX never finish a receive whose sender is gone.
        long deadline = System.nanoTime() + CLOSE_NANOS;
        while (isBusy() && System.nanoTime() - deadline < 0) {
            callbackError = null;
            progress();
        }
        for (UcxRequest request : requests) {
            request.abandon();
        }
        for (UcxRequest request : closingEndpoints) {
            request.abandon();
        }
        messages.abandon();
        // The listener closes as late as possible. UCX would call a freed listener about a client whose socket it has
        // accepted, but whose request it has not yet read.
        if (listener != null) {
            listener.close();
        }
        closed = true;
        context.closeWorker();
        callbacks.close();
    }

    /** The context outlives the worker for as long as any of its memory does. */
    void closeContextIfUnused() {
        if (closed && owned.isEmpty() && !contextClosed) {
            contextClosed = true;
            context.close();
        }
    }

    private boolean isBusy() {
        return messages.isSending() || !allDone(closingEndpoints) || !allDone(requests);
    }

    private static boolean allDone(List<UcxRequest> requests) {
        for (UcxRequest request : requests) {
            if (!request.isDone()) {
                return false;
            }
        }
        return true;
    }

    private <T> void closeAll(Class<T> kind, Consumer<T> close) {
        for (AutoCloseable resource : List.copyOf(owned)) {
            if (kind.isInstance(resource)) {
                close.accept(kind.cast(resource));
            }
        }
    }

    long handle() {
        requireOpen();
        return handle;
    }

    MemorySegment receiveInfo() {
        return receiveInfo;
    }

    HeartbeatMessages heartbeats() {
        return heartbeats;
    }

    ActiveMessages messages() {
        return messages;
    }

    void forget(UcxEndpoint endpoint) {
        endpoints.remove(endpoint);
    }

    void trackClose(long request) {
        closingEndpoints.removeIf(UcxRequest::isDone);
        closingEndpoints.add(new UcxRequest(this));
        closingEndpoints.getLast().started(request, false);
    }

    <T extends AutoCloseable> T own(T resource) {
        owned.add(resource);
        return resource;
    }

    /** Forgets a resource. Returns false if it was already closed. */
    boolean disown(AutoCloseable resource) {
        return owned.remove(resource);
    }

    void requireOwned(AutoCloseable resource) {
        if (!owned.contains(resource)) {
            throw new IllegalStateException("The UCX memory is closed");
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The UCX worker is closed");
        }
    }
}
