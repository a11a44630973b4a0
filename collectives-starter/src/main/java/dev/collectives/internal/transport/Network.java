package dev.collectives.internal.transport;

import dev.collectives.internal.cluster.Roster;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.link.ucx.UcxLink;
import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.WireException;
import dev.collectives.ucx.UcxWorker;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The other ranks, and the control messages to and from them. */
final class Network {
    private static final Logger LOG = LoggerFactory.getLogger(Network.class);
    private static final long GOODBYE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final UcxWorker worker;
    private final UcxLink link;
    private final Roster roster;
    private final long fingerprint;
    private final List<Peer> peers;
    private final Queue<Peer> failed = new ArrayDeque<>();
    private final Listener listener;

    /** Takes what happens. */
    interface Listener {
        void received(Peer sender, ControlFrame frame);

        /** A peer has said goodbye or has failed; one that does both is reported twice. */
        void gone(Peer peer);
    }

    Network(UcxWorker worker, Roster roster, Tuning tuning, Listener listener) {
        this.worker = worker;
        this.roster = roster;
        this.listener = listener;
        link = new UcxLink(worker, tuning);
        fingerprint = roster.fingerprint();
        peers = IntStream.range(0, roster.members().size())
                .mapToObj(rank -> new Peer(this, rank, roster.members().get(rank)))
                .toList();
    }

    UcxWorker worker() {
        return worker;
    }

    UcxLink link() {
        return link;
    }

    Peer peer(int worldRank) {
        return peers.get(worldRank);
    }

    boolean sharesHostWith(Peer peer) {
        return peer.isOn(roster.members().get(roster.rank()).placement().host());
    }

    byte[] frame(int port, int replyPort, ControlMessage message) {
        link.askForProgress();
        return new ControlFrame(fingerprint, roster.rank(), port, replyPort, message).encode();
    }

    /** It may be called from inside UCX, so the failure is only noted. */
    void failed(Peer peer) {
        failed.add(peer);
        link.askForProgress();
    }

    /** Drives UCX and handles what came. Messages go first, since a goodbye or an abort explains a failure after it. */
    boolean poll() {
        boolean happened = link.progress() || worker.hasMessages() || !failed.isEmpty();
        for (byte[] bytes = worker.pollMessage(); bytes != null; bytes = worker.pollMessage()) {
            receive(bytes);
        }
        for (Peer peer = failed.poll(); peer != null; peer = failed.poll()) {
            peer.closeEndpoint();
            listener.gone(peer);
        }
        return happened;
    }

    private void receive(byte[] bytes) {
        ControlFrame frame;
        try {
            frame = ControlFrame.decode(bytes);
        } catch (WireException e) {
            LOG.warn("Dropped a control message: {}", e.getMessage());
            return;
        }
        if (frame.world() != fingerprint || frame.sender() < 0 || frame.sender() >= peers.size()) {
            LOG.warn("Dropped a control message from another world");
            return;
        }
        Peer sender = peers.get(frame.sender());
        sender.heard();
        if (frame.message() instanceof ControlMessage.Goodbye(boolean isAnswer)) {
            sender.heardGoodbye(isAnswer);
            if (!isAnswer) {
                sender.send(new ControlMessage.Goodbye(true));
                listener.gone(sender);
            }
        } else {
            listener.received(sender, frame);
        }
    }

    /** Waits briefly for the answers: closing a socket can discard what its peer has not read yet. */
    void sayGoodbye() {
        List<Peer> owed = peers.stream().filter(Peer::isOwedGoodbye).toList();
        owed.forEach(peer -> peer.send(new ControlMessage.Goodbye(false)));
        long deadline = System.nanoTime() + GOODBYE_NANOS;
        while (owed.stream().anyMatch(Peer::isOwedGoodbye) && System.nanoTime() - deadline < 0) {
            if (!poll()) {
                LockSupport.parkNanos(100_000);
            }
        }
    }
}
