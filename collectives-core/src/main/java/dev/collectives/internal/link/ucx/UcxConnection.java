package dev.collectives.internal.link.ucx;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.link.Connection;
import dev.collectives.internal.topology.Sandbox;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.UcxAddress;
import dev.collectives.ucx.FileDescriptors;
import dev.collectives.ucx.LocalProcesses;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxEndpointReport;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxWorker;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends control messages and heartbeats as active messages of one UCX endpoint.
 *
 * <p>A new endpoint needs file descriptors at both ranks. Until there is one, messages are kept, and each use tries
 * again. Heartbeats are such a use for as long as either rank waits for the other.
 */
final class UcxConnection implements Connection {
    private static final Logger LOG = LoggerFactory.getLogger(UcxConnection.class);

    private final UcxWorker worker;
    private final MemberRecord peer;
    private final Consumer<String> onFailure;
    private final Sandbox.@Nullable Barrier barrier;

    /** Shared memory shows no sign of a peer's death, so its process is looked up with each heartbeat. */
    private final boolean watchesProcess;

    /** Whether UCX may choose shared memory, over which a request to connect can be lost. */
    private final boolean needsAnswer;

    private final WireupAttempts attempts = new WireupAttempts();
    private final Queue<byte[]> unsent = new ArrayDeque<>(0);
    private long unsentHeartbeat = WireupAttempts.NO_HEARTBEAT;
    private @Nullable UcxEndpoint endpoint;
    private boolean closed;

    UcxConnection(UcxWorker worker, MemberRecord peer, Consumer<String> onFailure) {
        this.worker = worker;
        this.peer = peer;
        this.onFailure = onFailure;
        barrier = peer.barrierTo(Sandbox.OF_THIS_PROCESS).orElse(null);
        watchesProcess = peer.isVisibleFrom(Sandbox.OF_THIS_PROCESS) && LocalProcesses.exists(peer.pid());
        needsAnswer = barrier == null
                && peer.isolation() != null
                && peer.placement().memory().equals(Sandbox.OF_THIS_PROCESS.memory())
                && peer.ucxAddress().listener().isEmpty()
                && !peer.ucxAddress().tcpOnly();
        if (!tryToOpen() && isPostponed()) {
            LOG.warn(
                    "This process is out of file descriptors, so its connection to {} has to wait. {}",
                    peer.process(),
                    FileDescriptors.ADVICE);
        }
    }

    /** Call it only once the connection is established. */
    UcxEndpoint endpoint() {
        return requireNonNull(endpoint);
    }

    UcxAttachment attach(long address, byte[] key) {
        return barrier == null ? endpoint().attach(address, key) : worker.attachSegment(address, key);
    }

    @Override
    public void sendMessage(byte[] message) {
        if (tryToOpen()) {
            endpoint().sendMessage(message);
        } else if (!closed) {
            unsent.add(message);
        }
    }

    @Override
    public void sendHeartbeat(long word) {
        if (watchesProcess && !LocalProcesses.exists(peer.pid())) {
            onFailure.accept("its process is gone");
        } else if (tryToOpen()) {
            endpoint().sendHeartbeat(word);
        } else {
            unsentHeartbeat = word;
            attempts.countHeartbeat();
        }
    }

    @Override
    public boolean isEstablished() {
        return tryToOpen() && endpoint().isWireupComplete();
    }

    @Override
    public boolean isPostponed() {
        return endpoint == null && !closed && attempts.isEmpty();
    }

    @Override
    public boolean isTcpOnly() {
        return report().stream()
                .flatMap(report -> report.lanes().stream())
                .map(UcxEndpointReport.Lane::transport)
                .distinct()
                .toList()
                .equals(List.of("tcp"));
    }

    @Override
    public Optional<UcxEndpointReport> report() {
        return endpoint == null || endpoint.isClosed() ? Optional.empty() : Optional.of(endpoint.report());
    }

    @Override
    public boolean isClosed() {
        return endpoint == null ? closed : endpoint.isClosed();
    }

    @Override
    public void close() {
        closed = true;
        unsent.clear();
        attempts.close();
        if (endpoint != null) {
            endpoint.close();
        }
    }

    /** Sends what was kept back, if there is now an endpoint. Returns whether nothing is left to wait for. */
    boolean sendUnsent() {
        if (closed) {
            return true;
        }
        if (endpoint == null) {
            endpoint = attempts.answered();
        }
        if (endpoint == null) {
            return false;
        }
        for (; !unsent.isEmpty(); unsent.remove()) {
            endpoint.sendMessage(unsent.element());
        }
        if (unsentHeartbeat != WireupAttempts.NO_HEARTBEAT) {
            endpoint.sendHeartbeat(unsentHeartbeat);
            unsentHeartbeat = WireupAttempts.NO_HEARTBEAT;
        }
        return true;
    }

    private boolean tryToOpen() {
        if (!sendUnsent() && attempts.isAnotherDue() && FileDescriptors.sufficeToConnect()) {
            open();
            sendUnsent();
        }
        return endpoint != null;
    }

    private void open() {
        try {
            if (needsAnswer) {
                attempts.add(connect());
            } else {
                endpoint = barrier == null ? connect() : connectAcross();
            }
        } catch (UcxException e) {
            // Another thread may have taken the last descriptors meanwhile.
            if (FileDescriptors.sufficeToConnect()) {
                close();
                onFailure.accept(e.getMessage() + advice());
            }
        }
    }

    private UcxEndpoint connect() {
        UcxAddress address = peer.ucxAddress();
        return address.listener()
                .map(socket -> worker.connect(socket, onFailure))
                .orElseGet(() -> worker.connect(address.workerAddress(), onFailure));
    }

    /** It avoids the peer's listener, through which UCX would choose shared memory again. */
    private UcxEndpoint connectAcross() {
        try {
            return worker.connect(requireNonNull(peer.isolation()).networkAddress(), onFailure);
        } catch (UcxException noNetwork) {
            // UCX's shared memory still works if the users share a group, or if the peer's pid exists here too.
            return connect();
        }
    }

    private String advice() {
        return barrier == null
                ? ""
                : ". The ranks %s, so both need tcp among collectives.ucx.transports".formatted(barrier.phrase());
    }
}
