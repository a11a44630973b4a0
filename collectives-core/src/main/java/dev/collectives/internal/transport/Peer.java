package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxEndpointReport;
import dev.collectives.ucx.UcxException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A process that this one knows. Its id is local to this process, and stays the same across epochs. The endpoint is
 * created on first use. A peer that is gone never returns.
 */
public final class Peer {
    public static final String RING_LINK = "shared memory";
    public static final String UCX_LINK = "ucx";

    private static final Logger LOG = LoggerFactory.getLogger(Peer.class);

    private final ControlPlane controlPlane;
    private final int id;
    private final MemberRecord member;
    private final TrafficCounters traffic = new TrafficCounters();

    private @Nullable UcxEndpoint endpoint;
    private @Nullable String failure;
    private volatile @Nullable String link;
    private volatile boolean overTcp;
    private String fallbackReason = "";

    private boolean heardFrom;
    private boolean heardLately;
    private boolean saidGoodbye;
    private boolean answeredGoodbye;
    private boolean evicted;
    private boolean confirmedDead;
    private boolean lostBeyondPartition;
    private boolean dropped;

    /** Whether this process has sent or received the news that the peer has left or is lost. */
    boolean announced;

    Peer(ControlPlane controlPlane, int id, MemberRecord member) {
        this.controlPlane = controlPlane;
        this.id = id;
        this.member = member;
    }

    public int id() {
        return id;
    }

    public MemberRecord member() {
        return member;
    }

    /** Returns the newest wire version that both processes support. */
    public int wireVersion() {
        return controlPlane.capabilities().wireWith(member.capabilities()).orElseThrow();
    }

    public boolean shares(Feature feature) {
        return controlPlane.capabilities().shares(feature, member.capabilities());
    }

    public TrafficCounters traffic() {
        return traffic;
    }

    /**
     * Describes the link of the last channel that was opened with this peer. Returns null if none was. Any thread may
     * call this.
     */
    public @Nullable String link() {
        return link;
    }

    /** Returns whether the data to this peer travels only over TCP. Any thread may call this. */
    public boolean isOverTcp() {
        return overTcp;
    }

    /** Returns UCX's description of the endpoint, if one is open. This never creates an endpoint. */
    public Optional<UcxEndpointReport> report() {
        return Optional.ofNullable(endpoint).filter(open -> !open.isClosed()).map(UcxEndpoint::report);
    }

    /** Returns why the peer cannot be reached, or null if it has not failed. */
    public @Nullable String failure() {
        return failure;
    }

    public boolean isGone() {
        return saidGoodbye || failure != null;
    }

    /** Returns whether this process has sent or received the news that the peer has left or is lost. */
    public boolean isReportedGone() {
        return announced;
    }

    /**
     * Returns whether the peer failed after it had been heard from, or was evicted. A peer that was never heard from
     * may simply have finished.
     */
    public boolean isLost() {
        return failure != null && (heardFrom || evicted) && !saidGoodbye;
    }

    /**
     * Returns whether the peer has certainly stopped. A failed connection does not prove that, because a live peer may
     * have closed it.
     */
    public boolean isKnownDead() {
        return saidGoodbye || confirmedDead;
    }

    /**
     * Closes the connection at the next poll, which fails all UCX operations with this peer. A UCX callback may call
     * this.
     */
    public void disconnect(String reason) {
        if (failure == null) {
            failure = reason;
            controlPlane.failed(this);
        }
    }

    /** Declares the peer lost. It may only be stopped, so it gets a message too, which it reads when it resumes. */
    void evict(String reason, boolean isGossip) {
        announced |= isGossip;
        if (saidGoodbye || isLost()) {
            return;
        }
        if (endpoint != null) {
            send(new ControlMessage.Lost(member.incarnationId(), reason));
        }
        evicted = true;
        failure = requireNonNullElse(failure, reason);
        controlPlane.failed(this);
    }

    /**
     * A peer that was ever unreachable after it failed keeps counting toward the quorum after it dies, because it may
     * have voted on the other side of a partition.
     */
    void onProbeResult(LivenessPort.Liveness liveness) {
        lostBeyondPartition |= liveness == LivenessPort.Liveness.UNREACHABLE && failure != null;
        if (liveness == LivenessPort.Liveness.GONE) {
            confirmedDead = !lostBeyondPartition;
            disconnect("its process is gone");
        }
    }

    /** Drops the message if the peer has failed. The failure is reported separately. */
    void send(int contextId, int replyContextId, ControlMessage message) {
        UcxEndpoint connected = endpoint();
        if (connected != null && failure == null) {
            connected.sendMessage(controlPlane.frame(this, contextId, replyContextId, message));
        }
    }

    public void send(ControlMessage message) {
        send(ControlFrame.NO_CONTEXT, ControlFrame.NO_CONTEXT, message);
    }

    void ping() {
        sendHeartbeat(false);
    }

    void sendHeartbeat(boolean isAnswer) {
        UcxEndpoint connected = endpoint();
        if (connected != null && failure == null) {
            connected.sendHeartbeat(controlPlane.heartbeat(isAnswer));
        }
    }

    /** Returns the endpoint, which it creates on first use, or null if it could not be created. */
    @Nullable
    UcxEndpoint endpoint() {
        if (endpoint == null && failure == null) {
            try {
                endpoint = member.ucxAddress()
                        .listener()
                        .map(socket -> controlPlane.worker().connect(socket, this::disconnect))
                        .orElseGet(() -> controlPlane
                                .worker()
                                .connect(member.ucxAddress().workerAddress(), this::disconnect));
            } catch (UcxException e) {
                disconnect(String.valueOf(e.getMessage()));
            }
        }
        return endpoint;
    }

    /** Maps some of the peer's memory, or throws {@link UcxException}. */
    UcxAttachment attach(long address, byte[] key) {
        return requireNonNull(endpoint).attach(address, key);
    }

    /** Records the link of a new channel. Once a ring has failed in either direction, the pair uses only UCX. */
    void onChannelOpened(boolean ring, String problem) {
        if (fallbackReason.isEmpty() && !problem.isEmpty()) {
            fallbackReason = problem;
            LOG.warn(
                    "The rank with {} is on this host, but is reached through UCX: {}",
                    member.process(),
                    fallbackReason);
        }
        if (!ring && (link == null || RING_LINK.equals(link))) {
            overTcp = report().stream()
                    .flatMap(report -> report.lanes().stream())
                    .map(UcxEndpointReport.Lane::transport)
                    .distinct()
                    .toList()
                    .equals(List.of("tcp"));
        }
        link = !fallbackReason.isEmpty() ? UCX_LINK + " (" + fallbackReason + ")" : ring ? RING_LINK : UCX_LINK;
    }

    /** Returns why this pair uses no rings, or an empty string if no ring has failed. */
    String fallbackReason() {
        return fallbackReason;
    }

    void markAlive() {
        heardFrom = true;
        heardLately = true;
    }

    /** Returns whether anything has arrived from the peer since the last call. */
    boolean checkAndClearAlive() {
        boolean sign = heardLately;
        heardLately = false;
        return sign;
    }

    void onGoodbye(boolean isAnswer) {
        answeredGoodbye |= isAnswer;
        saidGoodbye |= !isAnswer;
    }

    boolean saidGoodbye() {
        return saidGoodbye;
    }

    /**
     * Returns whether to wait for an answer to a goodbye. A peer that left before it ever sent to this process will not
     * answer.
     */
    boolean awaitsGoodbye() {
        return isConnected() && !answeredGoodbye && (heardFrom || !announced);
    }

    boolean isConnected() {
        return endpoint != null && !isGone();
    }

    /** Closes the endpoint. All later messages from the peer are ignored. */
    void drop() {
        dropped = true;
        if (endpoint != null) {
            endpoint.close();
        }
        controlPlane.worker().banClient(member.callerId());
    }

    boolean isDropped() {
        return dropped;
    }
}
