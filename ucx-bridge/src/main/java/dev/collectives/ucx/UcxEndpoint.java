package dev.collectives.ucx;

import static dev.collectives.ucx.UcxStructs.EpParams.UCP_EP_PARAM_FIELD_ERR_HANDLER;
import static dev.collectives.ucx.UcxStructs.EpParams.UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE;
import static dev.collectives.ucx.UcxStructs.EpParams.UCP_ERR_HANDLING_MODE_PEER;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.UcxStructs.EpParams;
import dev.collectives.ucx.UcxStructs.Handler;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection to one peer. It uses UCX's peer error mode, so it reports the peer's death instead of hanging. */
public final class UcxEndpoint implements AutoCloseable {
    private final UcxWorker worker;
    private final long handle;
    private final UcxRequest wireup;
    private final UcxRequest heartbeat;
    private Consumer<String> failureHandler = _ -> {};

    /** The error that UCX has reported, until the handler has taken it. */
    private int failure = Ucp.OK;

    private boolean closed;

    UcxEndpoint(UcxWorker worker, EndpointTarget target, MemorySegment errorCallback) {
        this.worker = worker;
        heartbeat = new UcxRequest(worker);

        try (Arena arena = Arena.ofConfined()) {
            MemorySegment parameters = Ucp.struct(arena);
            parameters.set(
                    JAVA_LONG,
                    EpParams.FIELD_MASK,
                    UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE
                            | UCP_EP_PARAM_FIELD_ERR_HANDLER
                            | target.fill(parameters, arena));
            parameters.set(JAVA_INT, EpParams.ERR_MODE, UCP_ERR_HANDLING_MODE_PEER);
            parameters.set(ADDRESS, EpParams.ERR_HANDLER + Handler.CB, errorCallback);
            MemorySegment result = arena.allocate(JAVA_LONG);
            Ucp.require("connect", Ucp.ENDPOINT_CREATE, worker.handle(), parameters.address(), result.address());
            handle = result.get(JAVA_LONG, 0);
        }
        wireup = new UcxRequest(worker);
        if (target instanceof EndpointTarget.ToListener) {
            wireup.started(Ucp.ENDPOINT_FLUSH.call(handle, Ucp.SEND_PARAMETERS), false);
        }
    }

    /** Starts a tagged send. The memory must not change until the request is done. */
    public void send(UcxRequest request, long address, long bytes, long tag) {
        send(request, null, address, bytes, tag);
    }

    /** Starts a tagged send. If the memory is registered, passing its registration saves UCX a lookup. */
    public void send(UcxRequest request, @Nullable UcxMemory registration, long address, long bytes, long tag) {
        request.requireIdle();
        long parameters = registration == null ? Ucp.SEND_PARAMETERS : registration.sendParameters();
        request.started(Ucp.send(handle(), address, bytes, tag, parameters, false), false);
    }

    /** Starts a tagged send of the runs as one message. Neither they nor the list may change until the request is done. */
    public void send(UcxRequest request, UcxIov runs, long tag) {
        request.requireIdle();
        request.started(Ucp.send(handle(), runs.address(), runs.count(), tag, Ucp.IOV_SEND_PARAMETERS, false), false);
    }

    /** Starts a tagged send of CUDA memory, if the worker {@link UcxWorker#takesDeviceMemory}. */
    public void sendFromDevice(UcxRequest request, long address, long bytes, long tag) {
        request.requireIdle();
        request.started(Ucp.send(handle(), address, bytes, tag, Ucp.DEVICE_SEND_PARAMETERS, false), false);
    }

    /**
     * Starts an empty synchronous send, which completes only when the peer has matched it. Senders use it for flow
     * control.
     */
    public void sendCredit(UcxRequest request, long tag) {
        request.requireIdle();
        request.started(Ucp.send(handle(), 0, 0, tag, Ucp.SEND_PARAMETERS, true), false);
    }

    /** Sends an active message. It needs no posted receive, so it arrives even when tagged traffic is blocked. */
    public void sendMessage(byte[] message) {
        worker.messages().send(handle(), message);
    }

    /** Sends one word as an active message, unless the previous heartbeat is still pending. It allocates nothing. */
    public void sendHeartbeat(long word) {
        if (!isSendingHeartbeat()) {
            heartbeat.started(
                    Ucp.sendMessage(
                            handle(), HeartbeatMessages.ID, worker.heartbeats().addressOf(word), Long.BYTES),
                    false);
        }
    }

    /** Returns whether the latest heartbeat is still pending. */
    public boolean isSendingHeartbeat() {
        return !heartbeat.isDone();
    }

    /**
     * Returns whether the endpoint knows all its lanes, which {@link #attach} needs. A connection by socket learns them
     * from the peer.
     */
    public boolean isWireupComplete() {
        return wireup.isDone();
    }

    /** Maps the peer's {@link UcxMemory}, or throws {@link UcxException} if that cannot be done. */
    public UcxAttachment attach(long remoteAddress, byte[] key) {
        return worker.own(new UcxAttachment(worker, handle(), remoteAddress, key));
    }

    /** Returns UCX's description of this endpoint's lanes and protocols. */
    public UcxEndpointReport report() {
        long open = handle();
        return UcxEndpointReport.parse(Libc.captureOutput(stream -> Ucp.ENDPOINT_PRINT.call(open, stream)));
    }

    public boolean isClosed() {
        return closed;
    }

    /** Closes the endpoint by force, because a graceful close hangs on a pending send. Pending sends fail. */
    @Override
    public void close() {
        if (worker.disown(this)) {
            worker.forget(this);
            closed = true;
            heartbeat.abandon();
            wireup.abandon();
            worker.trackClose(Ucp.ENDPOINT_CLOSE.call(handle, Ucp.FORCE_CLOSE_PARAMETERS));
        }
    }

    UcxEndpoint onFailure(Consumer<String> handler) {
        failureHandler = handler;
        return this;
    }

    void failed(int status) {
        failure = status;
    }

    /** Passes a failure to the handler. If that throws, the next call passes it again. */
    void reportFailure() {
        if (failure != Ucp.OK) {
            failureHandler.accept(Ucp.describe(failure));
            failure = Ucp.OK;
        }
    }

    long handle() {
        if (closed) {
            throw new IllegalStateException("The UCX endpoint is closed");
        }
        return handle;
    }
}
