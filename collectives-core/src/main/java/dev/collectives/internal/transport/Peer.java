package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.internal.link.Connection;
import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.net.TlsReport;
import dev.collectives.internal.topology.Sandbox;
import dev.collectives.internal.transport.LivenessService.Liveness;
import dev.collectives.internal.transport.PeerState.Event;
import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.LocalProcesses;
import dev.collectives.ucx.UcxEndpointReport;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A process that this one knows. Its id is local to this process, and stays the same across epochs. The connection is
 * created on first use. {@link PeerState} shows its life cycle.
 */
public final class Peer implements LinkPeer {
    private static final Logger LOG = LoggerFactory.getLogger(Peer.class);
    private static final long NEVER = Long.MAX_VALUE;

    private final ControlPlane controlPlane;
    private final int id;
    private final MemberRecord member;
    private final TrafficCounters traffic = new TrafficCounters();

    private @Nullable Connection connection;
    private @Nullable String failure;
    private volatile @Nullable LinkInUse link;
    private volatile boolean overTcp;

    /** Health checks read it without the lock. */
    private volatile PeerState state = PeerState.NEW;

    /** The number of the finding that the peer has died, unless it had been separated before. */
    private long diedAt = NEVER;

    /** The number of the finding that the peer has outlived its loss, or may have. It may then have voted elsewhere. */
    private long separatedAt = NEVER;

    /** Whether anything has arrived since the heartbeat monitor last looked. */
    private boolean heardLately;

    /** Whether the peer has answered this process's goodbye. */
    private boolean answeredGoodbye;

    /** Whether the control plane has handled the peer's failure. That can also follow a goodbye. */
    private volatile boolean dropped;

    /** Whether the control plane has yet to handle the peer's latest failure. */
    private boolean failureIsNew;

    /** Whether this process has been paused since it last probed the peer. */
    private boolean inDoubt;

    /** Whether a probe has found the peer's process gone, whatever that means for a quorum. */
    private boolean processIsGone;

    boolean isBeingProbed;
    boolean isWatched;

    /** The number of the latest world of this process that had the peer as a member. */
    int lastWorld;

    boolean awaitsHeartbeatReply;

    /** Whether this process has sent or received the news that the peer has left or is lost. */
    private boolean reportedGone;

    /** The link of the latest channel. If the pair has fallen back from a better link, the reason is not empty. */
    private record LinkInUse(LinkKind kind, String fallbackReason) {
        String describe() {
            return fallbackReason.isEmpty() ? kind.label() : kind.label() + " (" + fallbackReason + ")";
        }
    }

    Peer(ControlPlane controlPlane, int id, MemberRecord member) {
        this.controlPlane = controlPlane;
        this.id = id;
        this.member = member;
    }

    @Override
    public int id() {
        return id;
    }

    @Override
    public MemberRecord member() {
        return member;
    }

    /** Returns the newest wire version that both processes support. */
    public int wireVersion() {
        return controlPlane.capabilities().wireWith(member.capabilities()).orElseThrow();
    }

    @Override
    public boolean shares(Feature feature) {
        return controlPlane.capabilities().shares(feature, member.capabilities());
    }

    @Override
    public TrafficCounters traffic() {
        return traffic;
    }

    /**
     * Describes the link of the last channel that was opened with this peer. Returns null if none was. Any thread may
     * call this.
     */
    public @Nullable String link() {
        LinkInUse current = link;
        return current == null ? null : current.describe();
    }

    /** Returns the kind of link that {@link #link} describes. Any thread may call this. */
    public @Nullable LinkKind linkKind() {
        LinkInUse current = link;
        return current == null ? null : current.kind;
    }

    /** Returns whether the data to this peer travels only over TCP. Any thread may call this. */
    public boolean isOverTcp() {
        return overTcp;
    }

    /** Returns UCX's description of the connection, if one is open. This never connects. */
    public Optional<UcxEndpointReport> report() {
        return Optional.ofNullable(connection).flatMap(Connection::report);
    }

    /** Returns the cipher and the peer's certificate, if a connection under TLS is open. This never connects. */
    public Optional<TlsReport> tls() {
        return Optional.ofNullable(connection).flatMap(Connection::tls);
    }

    /** Returns why the peer cannot be reached, or null if it has not failed. */
    public @Nullable String failure() {
        return failure;
    }

    @Override
    public boolean isGone() {
        return state.isGone();
    }

    /** Returns whether this process has sent or received the news that the peer has left or is lost. */
    public boolean isReportedGone() {
        return reportedGone;
    }

    void markReportedGone() {
        reportedGone = true;
    }

    /**
     * Returns whether the peer failed after it had been heard from, or was evicted. A peer that was never heard from
     * may simply have finished.
     */
    public boolean isLost() {
        return state == PeerState.LOST;
    }

    /**
     * Returns whether the peer has stopped without a chance to vote elsewhere. A failed connection does not prove that,
     * because a live peer may have closed it. Nor does a death after a separation, since the peer may have been beyond it.
     *
     * @param firstSeparation the least {@link #separatedAt} among the members of a group
     */
    public boolean isKnownDead(long firstSeparation) {
        return saidGoodbye() || diedAt < firstSeparation;
    }

    /** Returns the number of the finding that the peer may run apart from this process, or the largest number. */
    public long separatedAt() {
        return separatedAt;
    }

    void markSeparated() {
        if (separatedAt == NEVER && !hasStopped()) {
            separatedAt = controlPlane.nextFinding();
        }
    }

    /**
     * Closes the connection at the next poll, which fails all that is in flight with this peer. A callback of the link
     * may call this.
     */
    public void disconnect(String reason) {
        if (failure == null) {
            failure = reason;
            on(Event.CONNECTION_FAILURE);
            queueFailure();
        }
    }

    /** Closes the connection at once, so that the link no longer touches any memory for this peer. */
    public void disconnectNow(String reason) {
        disconnect(reason);
        if (connection != null) {
            connection.close();
        }
    }

    private void queueFailure() {
        failureIsNew = true;
        controlPlane.onPeerFailure();
    }

    boolean failureIsNew() {
        return failureIsNew;
    }

    void markFailureHandled() {
        failureIsNew = false;
    }

    @Override
    public boolean hasExited() {
        return isGone() && member.isVisibleFrom(Sandbox.OF_THIS_PROCESS) && !LocalProcesses.exists(member.pid());
    }

    /** Returns whether the peer has certainly stopped taking part in any world. */
    public boolean hasStopped() {
        return processIsGone || saidGoodbye();
    }

    /** Returns whether this process has declared the peer lost, and ignores it for good. Any thread may call this. */
    boolean wasGivenUp() {
        return dropped && isLost();
    }

    void doubt() {
        inDoubt = !dropped;
    }

    boolean isInDoubt() {
        return inDoubt && !hasStopped();
    }

    /** A dropped peer is probed until it is known to have died, or to run apart from this process. */
    boolean needsProbe() {
        return (inDoubt || (dropped && separatedAt == NEVER)) && !hasStopped();
    }

    /** Declares the peer lost. It may only be stopped, so it gets a message too, which it reads when it resumes. */
    void evict(String reason, boolean isGossip) {
        reportedGone |= isGossip;
        if (saidGoodbye() || isLost()) {
            return;
        }
        if (connection != null) {
            send(new ControlMessage.Lost(member.incarnationId(), reason));
        }
        failure = requireNonNullElse(failure, reason);
        on(Event.EVICTION);
        queueFailure();
    }

    void onProbeResult(Liveness liveness) {
        if (liveness == Liveness.GONE ? inDoubt : liveness == Liveness.UNREACHABLE && failure != null) {
            markSeparated();
        }
        inDoubt = false;
        if (liveness == Liveness.GONE && !processIsGone) {
            diedAt = separatedAt == NEVER ? controlPlane.nextFinding() : NEVER;
            processIsGone = true;
            disconnect("its process is gone");
        }
    }

    /** Drops the message if the peer has failed. The failure is reported separately. */
    void send(int contextId, int replyContextId, ControlMessage message) {
        Connection connected = connection();
        if (connected != null && failure == null && !dropped) {
            connected.sendMessage(controlPlane.frame(this, contextId, replyContextId, message));
        }
    }

    @Override
    public void send(ControlMessage message) {
        send(ControlFrame.NO_CONTEXT, ControlFrame.NO_CONTEXT, message);
    }

    /** Answers a frame of this peer's, to the group that sent it. */
    public void reply(ControlFrame request, ControlMessage answer) {
        send(request.replyContextId(), request.contextId(), answer);
    }

    /** An answer to a heartbeat asks for nothing in return. */
    @Override
    public void wake() {
        sendHeartbeat(true);
    }

    void ping() {
        sendHeartbeat(false);
    }

    void sendHeartbeat(boolean isAnswer) {
        Connection connected = connection();
        if (connected != null && failure == null && !dropped) {
            connected.sendHeartbeat(controlPlane.heartbeat(isAnswer));
        }
    }

    /** Returns the connection, which it creates on first use, or null if it could not be created. */
    @Nullable
    Connection connection() {
        if (connection == null && failure == null && !dropped) {
            try {
                connection = controlPlane.link().connect(this, this::disconnect);
            } catch (LinkFailure e) {
                disconnect(e.reason());
            }
        }
        return connection;
    }

    /**
     * Records the link of a new channel. Once a link has failed in either direction, the pair uses the control link.
     */
    void onChannelOpened(LinkKind kind, String problem) {
        LinkKind control = controlPlane.link().kind();
        String reason = fallbackReason();
        if (reason.isEmpty() && !problem.isEmpty()) {
            reason = problem;
            LOG.warn(
                    "The rank with {} is on this host, but is reached through {}: {}",
                    member.process(),
                    control,
                    reason);
        }
        if (kind == control && linkKind() != control) {
            overTcp = connection != null && connection.isTcpOnly();
        }
        link = new LinkInUse(reason.isEmpty() ? kind : control, reason);
    }

    /** Returns why this pair uses only the control link, or an empty string if no other link has failed. */
    String fallbackReason() {
        LinkInUse current = link;
        return current == null ? "" : current.fallbackReason;
    }

    void markAlive() {
        on(Event.MESSAGE);
        heardLately = true;
    }

    /** Returns whether anything has arrived from the peer since the last call, or it could not be asked. */
    boolean checkAndClearAlive() {
        boolean sign = heardLately || (connection != null && connection.isPostponed());
        heardLately = false;
        return sign;
    }

    void onGoodbye(boolean isAnswer) {
        if (isAnswer) {
            answeredGoodbye = true;
        } else {
            on(Event.GOODBYE);
        }
    }

    boolean saidGoodbye() {
        return state == PeerState.LEFT;
    }

    /**
     * Returns whether to wait for an answer to a goodbye. A peer that left before it ever sent to this process will not
     * answer.
     */
    boolean awaitsGoodbye() {
        return isConnected() && !answeredGoodbye && (state == PeerState.ALIVE || !reportedGone);
    }

    boolean isConnected() {
        return connection != null && !isGone();
    }

    /** Closes the connection. All later messages from the peer are ignored. */
    void drop() {
        dropped = true;
        if (connection != null) {
            connection.close();
        }
        controlPlane.link().ban(member);
    }

    boolean isDropped() {
        return dropped;
    }

    private void on(Event event) {
        state = state.after(event);
    }
}
