package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.Capabilities;
import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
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

    /** A heartbeat is the high half of its sender's incarnation id. This bit is set in a reply and clear in a ping. */
    private static final long REPLY_BIT = 1;

    private final ControlLink link;
    private final Secret secret;
    private final Ticker ticker;
    private final HeartbeatMonitor heartbeats;
    private final Listener listener;
    /** Health checks read this list without the lock. */
    private final List<Peer> peers = new CopyOnWriteArrayList<>();

    private final Map<UUID, Peer> byIncarnationId = new HashMap<>();
    private final Peer self;
    private final Queue<Peer> failed = new ArrayDeque<>();
    private final Queue<Peer> pinged = new ArrayDeque<>();

    /** Frames from members of a world that this process has not entered yet. */
    private final Queue<ControlFrame> earlyFrames = new ArrayDeque<>();

    private List<Peer> world = List.of();
    private boolean replayEarlyFrames;
    private boolean leaving;

    /** Receives the control plane's events. */
    interface Listener {
        void received(Peer sender, ControlFrame frame);

        void invited(ControlMessage.Invitation invitation);

        /** Called when a peer has said goodbye or has failed, possibly more than once. The peer may be this process. */
        void gone(Peer peer);

        /** Called once when a peer has said goodbye, to this process or to another. */
        void left(Peer peer);
    }

    ControlPlane(ControlLink link, MemberRecord own, TransportSettings settings, Listener listener) {
        this.link = link;
        this.listener = listener;
        secret = settings.secret();
        ticker = settings.ticker();

        heartbeats = new HeartbeatMonitor(settings.timeouts().failure(), ticker.nanos());
        self = addPeer(own);
        link.onHeartbeat(this::onHeartbeat);
    }

    ControlLink link() {
        return link;
    }

    HeartbeatMonitor heartbeats() {
        return heartbeats;
    }

    List<Peer> peers() {
        return peers;
    }

    Peer peer(int id) {
        return peers.get(id);
    }

    @Nullable
    Peer peer(UUID incarnationId) {
        return byIncarnationId.get(incarnationId);
    }

    Peer addPeer(MemberRecord member) {
        return byIncarnationId.computeIfAbsent(member.incarnationId(), _ -> {
            peers.add(new Peer(this, peers.size(), member));
            return peers.getLast();
        });
    }

    /**
     * Sets the members of the current world. This process watches its neighbours among them, and tells all of them of a
     * loss.
     */
    void setWorld(List<Peer> members) {
        world = members;
        replayEarlyFrames = true;
        heartbeats.watchNeighbours(members, members.indexOf(self));
        link.requestProgress();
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
    void failed(Peer peer) {
        failed.add(peer);
        link.requestProgress();
    }

    /**
     * Drives the link and handles what has arrived. Messages are handled before failures, because a goodbye or an abort
     * explains a connection failure that follows it.
     */
    boolean poll() {
        boolean happened = link.progress() || link.hasMessages() || !failed.isEmpty();
        for (; replayEarlyFrames && !earlyFrames.isEmpty(); earlyFrames.remove()) {
            if (byIncarnationId.containsKey(earlyFrames.element().sender())) {
                receive(earlyFrames.element());
            }
        }
        replayEarlyFrames = false;
        for (byte[] bytes = link.pollMessage(); bytes != null; bytes = link.pollMessage()) {
            unsealAndReceive(bytes);
        }
        for (Peer peer = pinged.poll(); peer != null; peer = pinged.poll()) {
            peer.sendHeartbeat(true);
        }
        for (Peer peer = failed.poll(); peer != null; peer = failed.poll()) {
            drop(peer);
        }
        return happened;
    }

    /** Runs inside a callback of the link, so it only queues the reply. */
    private void onHeartbeat(long word) {
        for (int i = peers.size() - 1; i > 0; i--) {
            Peer peer = peers.get(i);
            if (heartbeatId(peer) == (word & ~REPLY_BIT) && !peer.isGone()) {
                peer.markAlive();
                if ((word & REPLY_BIT) == 0) {
                    pinged.add(peer);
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
        Peer sender = byIncarnationId.get(frame.sender());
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
                case ControlMessage.Lost(UUID incarnationId, String reason) ->
                    onLossReported(byIncarnationId.get(incarnationId), reason);
                case ControlMessage.Departed(UUID incarnationId) -> gossipDeparture(byIncarnationId.get(incarnationId));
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
     * to all others.
     */
    private void drop(Peer peer) {
        if (peer.isLost() && !peer.isReportedGone() && heartbeats.isWatching(peer)) {
            peer.markReportedGone();
            ControlMessage news =
                    new ControlMessage.Lost(peer.member().incarnationId(), requireNonNull(peer.failure()));
            world.stream()
                    .filter(other -> !other.equals(self) && !other.isGone())
                    .forEach(other -> other.send(news));
        }
        peer.drop();
        heartbeats.probe(peer);
        listener.gone(peer);
    }

    /**
     * Says goodbye, and waits briefly for the answers, because closing a socket can discard data that the peer has not
     * read.
     */
    void sayGoodbye() {
        leaving = true;
        Set<Peer> told = new HashSet<>();
        long deadline = ticker.nanos() + Timeouts.GOODBYE.toNanos();
        while (peers.stream().anyMatch(Peer::awaitsGoodbye) && ticker.nanos() - deadline < 0) {
            // Answering a late message connects one more peer, which needs a goodbye too.
            peers.stream()
                    .filter(peer -> peer.awaitsGoodbye() && told.add(peer))
                    .forEach(peer -> peer.send(new ControlMessage.Goodbye(false)));
            if (!poll()) {
                LockSupport.parkNanos(100_000);
            }
        }
    }
}
