package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.link.ucx.UcxLink;
import dev.collectives.internal.wire.Abilities;
import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import dev.collectives.ucx.UcxWorker;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The other processes, the control messages to and from them, and the news of their loss. */
final class Network {
    private static final Logger LOG = LoggerFactory.getLogger(Network.class);
    private static final long GOODBYE_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final int MOST_EARLY_FRAMES = 1 << 16;

    /** A pulse is the high half of its sender's token, with this bit telling an answer from a ping. */
    private static final long ANSWER = 1;

    private final UcxWorker worker;
    private final UcxLink link;
    private final Secret secret;
    private final Heartbeats heartbeats;
    private final Listener listener;
    /** Health reads it without the lock. */
    private final List<Peer> peers = new CopyOnWriteArrayList<>();

    private final Map<UUID, Peer> byToken = new HashMap<>();
    private final Peer self;
    private final Queue<Peer> failed = new ArrayDeque<>();
    private final Queue<Peer> pinged = new ArrayDeque<>();

    /** What comes from the members of a world that this process has not entered yet. */
    private final Queue<ControlFrame> early = new ArrayDeque<>();

    private List<Peer> world = List.of();
    private boolean earlyAreDue;
    private boolean leaving;

    /** Takes what happens. */
    interface Listener {
        void received(Peer sender, ControlFrame frame);

        void invited(ControlMessage.Invitation invitation);

        /** A peer has said goodbye or has failed; one may be reported several times. It may be this very process. */
        void gone(Peer peer);

        /** A peer has said goodbye, to this process or to another. */
        void left(Peer peer);
    }

    Network(UcxWorker worker, MemberRecord own, TransportSettings settings, AttachmentCache cache, Listener listener) {
        this.worker = worker;
        this.listener = listener;
        secret = settings.secret();
        link = new UcxLink(worker, settings.tuning(), settings.costs(), cache::countFallback);
        heartbeats = new Heartbeats(settings.failureTimeout());
        self = admit(own);
        worker.onPulse(this::pulsed);
    }

    UcxWorker worker() {
        return worker;
    }

    UcxLink link() {
        return link;
    }

    Heartbeats heartbeats() {
        return heartbeats;
    }

    List<Peer> peers() {
        return peers;
    }

    Peer peer(int id) {
        return peers.get(id);
    }

    @Nullable
    Peer peer(UUID token) {
        return byToken.get(token);
    }

    Peer admit(MemberRecord member) {
        return byToken.computeIfAbsent(member.token(), _ -> {
            peers.add(new Peer(this, peers.size(), member));
            return peers.getLast();
        });
    }

    /** Says who the world is from now on: these are watched, and told of losses. */
    void enter(List<Peer> members) {
        world = members;
        earlyAreDue = true;
        heartbeats.watchNeighbours(members, members.indexOf(self));
        link.askForProgress();
    }

    Abilities abilities() {
        return self.member().abilities();
    }

    boolean sharesHostWith(Peer peer) {
        return peer.member().placement().sharesMemoryWith(self.member().placement());
    }

    byte[] frame(Peer recipient, int port, int replyPort, ControlMessage message) {
        link.askForProgress();
        return secret.seal(
                new ControlFrame(self.member().token(), recipient.member().token(), port, replyPort, message).encode());
    }

    long pulse(boolean isAnswer) {
        link.askForProgress();
        return wordOf(self) | (isAnswer ? ANSWER : 0);
    }

    /** It may be called from inside UCX, so the failure is only noted. */
    void failed(Peer peer) {
        failed.add(peer);
        link.askForProgress();
    }

    /** Drives UCX and handles what came. Messages go first, since a goodbye or an abort explains a failure after it. */
    boolean poll() {
        boolean happened = link.progress() || worker.hasMessages() || !failed.isEmpty();
        for (; earlyAreDue && !early.isEmpty(); early.remove()) {
            if (byToken.containsKey(early.element().sender())) {
                receive(early.element());
            }
        }
        earlyAreDue = false;
        for (byte[] bytes = worker.pollMessage(); bytes != null; bytes = worker.pollMessage()) {
            open(bytes);
        }
        for (Peer peer = pinged.poll(); peer != null; peer = pinged.poll()) {
            peer.pulse(true);
        }
        for (Peer peer = failed.poll(); peer != null; peer = failed.poll()) {
            drop(peer);
        }
        return happened;
    }

    /** It is called from inside UCX. */
    private void pulsed(long word) {
        for (int i = peers.size() - 1; i > 0; i--) {
            Peer peer = peers.get(i);
            if (wordOf(peer) == (word & ~ANSWER) && !peer.isGone()) {
                peer.heard();
                if ((word & ANSWER) == 0) {
                    pinged.add(peer);
                }
                return;
            }
        }
    }

    private static long wordOf(Peer peer) {
        return peer.member().token().getMostSignificantBits() & ~ANSWER;
    }

    private void open(byte[] sealed) {
        ControlFrame frame;
        try {
            Secret.Opened opened = secret.open(sealed);
            if (!opened.isAuthentic()) {
                throw new WireException("It was not sealed with this world's secret");
            }
            frame = ControlFrame.decode(opened.content());
        } catch (WireException e) {
            LOG.warn("Dropped a control message: {}", e.getMessage());
            return;
        }
        // An earlier process may have had this address.
        if (frame.recipient().equals(self.member().token())) {
            receive(frame);
        }
    }

    private void receive(ControlFrame frame) {
        Peer sender = byToken.get(frame.sender());
        if (world.isEmpty() || sender == null) {
            if (world.isEmpty() && frame.message() instanceof ControlMessage.Invitation invitation) {
                listener.invited(invitation);
            } else if (early.size() < MOST_EARLY_FRAMES) {
                early.add(frame);
            }
        } else if (!sender.isDropped()) {
            sender.heard();
            switch (frame.message()) {
                case ControlMessage.Goodbye(boolean isAnswer) -> heardGoodbye(sender, isAnswer);
                case ControlMessage.Lost(UUID token, String reason) -> heardOfLoss(byToken.get(token), reason);
                case ControlMessage.Departed(UUID token) -> passOnDeparture(byToken.get(token));
                case ControlMessage.Unknown(int kind) -> LOG.debug("Skipped a control message of kind {}", kind);
                case ControlMessage.Invitation _ -> LOG.debug("Dropped an invitation: this process has a world");
                default -> listener.received(sender, frame);
            }
        }
    }

    private void heardGoodbye(Peer sender, boolean isAnswer) {
        sender.heardGoodbye(isAnswer);
        if (!isAnswer) {
            sender.send(new ControlMessage.Goodbye(true));
            listener.gone(sender);
            passOnDeparture(sender);
        }
    }

    /** A goodbye reaches only a rank's contacts. The news goes round the world along the heartbeats' connections. */
    private void passOnDeparture(@Nullable Peer leaver) {
        if (leaver != null && !leaver.announced && !leaving) {
            leaver.announced = true;
            listener.left(leaver);
            int rank = world.indexOf(self);
            IntStream.range(1, world.size())
                    .mapToObj(step -> world.get((rank + step) % world.size()))
                    .filter(next -> !next.announced && next.isConnected())
                    .limit(2)
                    .forEach(next -> next.send(
                            new ControlMessage.Departed(leaver.member().token())));
        }
    }

    private void heardOfLoss(@Nullable Peer lost, String reason) {
        if (self.equals(lost) && !self.isGone()) {
            self.giveUp("it is this rank, which the others have given up: " + reason, true);
            // At once, so that this is the first cause, and no later message counts.
            drop(self);
            for (Peer peer : peers) {
                peer.announced = true;
                peer.disconnect("this rank is out");
            }
        } else if (lost != null) {
            lost.giveUp(reason, true);
        }
    }

    /** Only those that watch a peer announce its loss, or every one of its contacts would connect to every rank. */
    private void drop(Peer peer) {
        if (peer.isLost() && !peer.announced && heartbeats.isWatching(peer)) {
            peer.announced = true;
            ControlMessage news = new ControlMessage.Lost(peer.member().token(), requireNonNull(peer.failure()));
            world.stream()
                    .filter(other -> !other.equals(self) && !other.isGone())
                    .forEach(other -> other.send(news));
        }
        peer.drop();
        heartbeats.examine(peer);
        listener.gone(peer);
    }

    /** Waits briefly for the answers: closing a socket can discard what its peer has not read yet. */
    void sayGoodbye() {
        leaving = true;
        Set<Peer> told = new HashSet<>();
        long deadline = System.nanoTime() + GOODBYE_NANOS;
        while (peers.stream().anyMatch(Peer::isOwedGoodbye) && System.nanoTime() - deadline < 0) {
            // Answering a late caller makes one more contact.
            peers.stream()
                    .filter(peer -> peer.isOwedGoodbye() && told.add(peer))
                    .forEach(peer -> peer.send(new ControlMessage.Goodbye(false)));
            if (!poll()) {
                LockSupport.parkNanos(100_000);
            }
        }
    }
}
