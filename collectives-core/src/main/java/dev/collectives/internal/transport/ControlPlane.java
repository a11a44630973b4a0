package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.Capabilities;
import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows the other processes, exchanges control messages and heartbeats with them, and spreads the news when one leaves
 * or is lost.
 */
final class ControlPlane {
    private static final Logger LOG = LoggerFactory.getLogger(ControlPlane.class);
    private static final int MAX_EARLY_FRAMES = 1 << 16;
    private static final int MAX_DRAIN_ROUNDS = 1024;

    /** A heartbeat is the high half of its sender's incarnation id. This bit is set in a reply and clear in a ping. */
    private static final long REPLY_BIT = 1;

    private final ControlLink link;
    private final Secret secret;
    private final Ticker ticker;
    private final HeartbeatMonitor heartbeats;
    private final Listener listener;
    private final LivenessMonitor liveness;
    private final PeerTable table = new PeerTable();
    private final List<Peer> peers = table.all();
    private final Peer self;

    // The peers themselves hold what is to be done, so that noting it allocates nothing.
    private boolean anyPeerHasFailed;
    private boolean anyPeerHasPinged;

    /** The message that is being handled. It is kept until that has succeeded, in case the heap is full. */
    private byte @Nullable [] current;

    /** Frames from members of a world that this process has not entered yet. */
    private final Queue<ControlFrame> earlyFrames = new ArrayDeque<>();

    private List<Peer> world = List.of();
    private boolean replayEarlyFrames;
    private boolean leaving;
    private long findings;

    /** Receives the control plane's events. */
    interface Listener {
        void received(Peer sender, ControlFrame frame);

        void invited(ControlMessage.Invitation invitation);

        /** Called when a peer has said goodbye or has failed, possibly more than once. The peer may be this process. */
        void gone(Peer peer);

        /** Called once when a peer has said goodbye, to this process or to another. */
        void left(Peer peer);

        /** Called when a former member is removed from the table of peers. */
        void forgotten(Peer peer);
    }

    ControlPlane(Network network, MemberRecord own, TransportSettings settings, Listener listener) {
        link = network.link();
        this.listener = listener;
        secret = settings.secret();
        ticker = settings.ticker();

        self = addPeer(own);
        liveness = new LivenessMonitor(network.liveness(), settings, peers, this::onStatus);
        heartbeats = new HeartbeatMonitor(settings.timeouts().failure(), liveness, ticker.nanos());
        link.onHeartbeat(this::onHeartbeat);
    }

    ControlLink link() {
        return link;
    }

    HeartbeatMonitor heartbeats() {
        return heartbeats;
    }

    PeerTable table() {
        return table;
    }

    Peer peer(int id) {
        return requireNonNull(table.get(id));
    }

    Peer addPeer(MemberRecord member) {
        return table.add(this, member);
    }

    /**
     * Sets the members of the current world. This process watches its neighbours among them, and tells all of them of a
     * loss.
     */
    void setWorld(List<Peer> members) {
        world = members;
        for (Peer old : table.enterWorld(members)) {
            old.drop();
            listener.forgotten(old);
        }

        replayEarlyFrames = true;
        heartbeats.watchNeighbours(members, members.indexOf(self));
        link.requestProgress();
    }

    /** Numbers what probes find out about peers, in the order in which they do. */
    long nextFinding() {
        return ++findings;
    }

    Capabilities capabilities() {
        return self.member().capabilities();
    }

    byte[] frame(Peer recipient, int contextId, int replyContextId, ControlMessage message) {
        link.requestProgress();
        return secret.seal(new ControlFrame(
                        self.member().incarnationId(),
                        recipient.member().incarnationId(),
                        contextId,
                        replyContextId,
                        message)
                .encode());
    }

    long heartbeat(boolean isAnswer) {
        link.requestProgress();
        return heartbeatId(self) | (isAnswer ? REPLY_BIT : 0);
    }

    /** Queues the failure for the next poll, because the caller may be inside a callback of the link. */
    void onPeerFailure() {
        anyPeerHasFailed = true;
        link.requestProgress();
    }

    /**
     * Drives the link and handles what has arrived. Messages are handled before failures, because a goodbye or an abort
     * explains a connection failure that follows it.
     */
    boolean poll() {
        boolean happened = link.progress() || link.hasMessages();
        if (anyPeerHasPinged) {
            answerPings();
        }
        for (; replayEarlyFrames && !earlyFrames.isEmpty(); earlyFrames.remove()) {
            if (table.get(earlyFrames.element().sender()) != null) {
                receive(earlyFrames.element());
            }
        }
        replayEarlyFrames = false;
        receiveAll();
        return (anyPeerHasFailed && dropFailed()) || happened;
    }

    private void answerPings() {
        anyPeerHasPinged = false;
        for (int i = 1; i < peers.size(); i++) {
            Peer peer = peers.get(i);
            if (peer.awaitsHeartbeatReply) {
                peer.awaitsHeartbeatReply = false;
                peer.sendHeartbeat(true);
            }
        }
    }

    /** A message that finds the heap full is handled again later. One that meets any other error is not. */
    private void receiveAll() {
        for (byte[] bytes = current != null ? current : link.pollMessage(); bytes != null; bytes = link.pollMessage()) {
            current = null;
            try {
                unsealAndReceive(bytes);
            } catch (OutOfMemoryError e) {
                current = bytes;
                throw e;
            }
        }
    }

    /** Returns whether it dropped any peer. One that is in doubt has to wait for its probe. */
    private boolean dropFailed() {
        liveness.running(ticker.nanos());
        // The link gives only a few messages in each round, and one that is still queued may explain a failure.
        for (int round = 0; round < MAX_DRAIN_ROUNDS && link.progress(); round++) {
            receiveAll();
        }
        boolean any = false;
        boolean anyLeft = false;
        for (int i = 0; i < peers.size(); i++) {
            Peer peer = peers.get(i);
            if (peer.failureIsNew() && (!peer.isInDoubt() || self.isGone())) {
                drop(peer);
                peer.markFailureHandled();
                any = true;
            }
            anyLeft |= peer.failureIsNew();
        }
        // A drop can fail further peers.
        anyPeerHasFailed = any || anyLeft;
        return any;
    }

    private void onStatus(Peer peer, LivenessService.ProcessStatus status) {
        if (status.heldUp() && !peer.isGone()) {
            peer.markAlive();
        }
        if (!peer.isDropped() && status.lost().contains(self.member().callerId())) {
            onLossReported(self, "it did not answer them");
        }
    }

    /** Runs inside a callback of the link, so it only queues the reply. */
    private void onHeartbeat(long word) {
        for (int i = peers.size() - 1; i > 0; i--) {
            Peer peer = peers.get(i);
            if (heartbeatId(peer) == (word & ~REPLY_BIT) && !peer.isGone()) {
                peer.markAlive();
                if ((word & REPLY_BIT) == 0) {
                    peer.awaitsHeartbeatReply = true;
                    anyPeerHasPinged = true;
                }
                return;
            }
        }
    }

    private static long heartbeatId(Peer peer) {
        return peer.member().incarnationId().getMostSignificantBits() & ~REPLY_BIT;
    }

    private void unsealAndReceive(byte[] sealed) {
        ControlFrame frame;
        try {
            Secret.Unsealed opened = secret.open(sealed);
            if (!opened.isAuthentic()) {
                throw new WireException("It was not sealed with this world's secret");
            }
            frame = ControlFrame.decode(opened.content());
        } catch (WireException e) {
            LOG.warn("Dropped a control message: {}", e.getMessage());
            return;
        }
        // The frame may be meant for an earlier process that had the same address.
        if (frame.recipient().equals(self.member().incarnationId())) {
            receive(frame);
        }
    }

    private void receive(ControlFrame frame) {
        Peer sender = table.get(frame.sender());
        if (world.isEmpty() || sender == null) {
            if (world.isEmpty() && frame.message() instanceof ControlMessage.Invitation invitation) {
                listener.invited(invitation);
            } else if (earlyFrames.size() < MAX_EARLY_FRAMES) {
                earlyFrames.add(frame);
            }
        } else if (!sender.isDropped()) {
            sender.markAlive();
            switch (frame.message()) {
                case ControlMessage.Goodbye(boolean isAnswer) -> onGoodbye(sender, isAnswer);
                case ControlMessage.Lost _
                when sender.saidGoodbye() -> LOG.debug("Dropped news from a rank that has left");
                case ControlMessage.Lost(UUID incarnationId, String reason) ->
                    onLossReported(table.get(incarnationId), reason);
                case ControlMessage.Departed(UUID incarnationId) -> gossipDeparture(table.get(incarnationId));
                case ControlMessage.Unknown(int kind) -> LOG.debug("Skipped a control message of kind {}", kind);
                case ControlMessage.Invitation _ -> LOG.debug("Dropped an invitation: this process has a world");
                default -> listener.received(sender, frame);
            }
        }
    }

    private void onGoodbye(Peer sender, boolean isAnswer) {
        sender.onGoodbye(isAnswer);
        if (!isAnswer) {
            sender.send(new ControlMessage.Goodbye(true));
            listener.gone(sender);
            gossipDeparture(sender);
        }
    }

    /**
     * A goodbye reaches only the peers that a rank is connected to. Each rank therefore passes the news to its next two
     * neighbours, to which it already has connections for heartbeats.
     */
    private void gossipDeparture(@Nullable Peer departed) {
        if (departed != null && !departed.isReportedGone() && !leaving) {
            departed.markReportedGone();
            listener.left(departed);
            int rank = world.indexOf(self);
            IntStream.range(1, world.size())
                    .mapToObj(step -> world.get((rank + step) % world.size()))
                    .filter(next -> !next.isReportedGone() && next.isConnected())
                    .limit(2)
                    .forEach(next -> next.send(
                            new ControlMessage.Departed(departed.member().incarnationId())));
        }
    }

    private void onLossReported(@Nullable Peer lost, String reason) {
        if (self.equals(lost) && !self.isGone()) {
            self.evict("it is this rank, which the others have given up: " + reason, true);
            // Dropping now makes this the first cause of failure, and stops later messages from counting.
            drop(self);
            for (Peer peer : peers) {
                peer.markReportedGone();
                peer.disconnect("this rank is out");
            }
        } else if (lost != null) {
            lost.evict(reason, true);
        }
    }

    /**
     * Only the ranks that watch a peer announce its loss. Otherwise every rank that was connected to it would connect
     * to all others. A rank that is leaving announces none, because healthy ranks close their connections to it.
     */
    private void drop(Peer peer) {
        if (peer.isLost() && !peer.isReportedGone() && peer.isWatched && !leaving) {
            ControlMessage news =
                    new ControlMessage.Lost(peer.member().incarnationId(), requireNonNull(peer.failure()));
            world.stream()
                    .filter(other -> !other.equals(self) && !other.isGone())
                    .forEach(other -> other.send(news));
            peer.markReportedGone();
        }
        peer.drop();
        liveness.probe(peer);
        if (peer.isLost() && peer.isWatched && !leaving && !self.isGone()) {
            heartbeats.watchNeighbours(world, world.indexOf(self));
        }
        listener.gone(peer);
    }

    /**
     * Says goodbye, and waits briefly for the answers, because closing a socket can discard data that the peer has not
     * read.
     */
    void sayGoodbye() {
        leaving = true;
        Set<Peer> told = new HashSet<>();
        Deadline deadline = Deadline.forClosing(Timeouts.GOODBYE, ticker);
        while (peers.stream().anyMatch(Peer::awaitsGoodbye) && !deadline.hasPassed()) {
            // Answering a late message connects one more peer, which needs a goodbye too.
            peers.stream()
                    .filter(peer -> peer.awaitsGoodbye() && told.add(peer))
                    .forEach(peer -> peer.send(new ControlMessage.Goodbye(false)));
            if (!poll()) {
                ticker.park(100_000);
            }
        }
    }
}
