package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.Traffic;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.link.shm.Loans;
import dev.collectives.internal.link.shm.Ring;
import dev.collectives.internal.link.shm.RingReader;
import dev.collectives.internal.link.shm.RingWriter;
import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.Deliberation;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.UcxWorker;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Connects a rank to its peers. It creates each group's channels, and routes each control message to its handler. */
public final class Transport implements AutoCloseable {
    /** The peer id of this process. */
    public static final int SELF = 0;

    /** The context id of a process's first world. */
    public static final int FIRST_PORT = 0;

    private static final int REMEMBERED_DECISIONS = 256;
    private static final int LOOPBACK_BYTES = 128 << 10;

    private final Tuning tuning;
    /** Both are null in a world of one. */
    private final @Nullable Network network;

    private final @Nullable Handshakes handshakes;
    private final SharedMemory shared;
    private final AttachmentCache attachments;
    private final ProtocolSelector<RingWriter> ringSelector;
    private final Map<Integer, Port> ports = new HashMap<>();
    private int nextPort = FIRST_PORT;

    /** The decision that ended each group, by context id. A rank that missed it may ask after the group is closed. */
    private final SequencedMap<Integer, Deliberation.Decision> decisions = new LinkedHashMap<>();

    private final WorldListener worldListener;

    /** Receives the events that concern the whole process and not one group. */
    public interface WorldListener {
        void invited(ControlMessage.Invitation invitation);

        void gone(Peer peer);

        void left(Peer peer);

        /** Called with a request for flight records, or with the reply to one. */
        void received(Peer sender, ControlMessage message);
    }

    /** Takes ownership of the worker, which is null in a world of one. */
    public Transport(
            @Nullable UcxWorker worker,
            MemberRecord self,
            TransportSettings settings,
            Executor underLock,
            WorldListener worldListener) {
        this.worldListener = worldListener;
        tuning = settings.tuning();
        attachments = new AttachmentCache(settings.attachments());
        ringSelector = new ProtocolSelector<>(RingWriter.PROTOCOLS, settings.costs(), tuning);
        network = worker == null ? null : new Network(worker, self, settings, attachments, new Router());
        shared = new SharedMemory(underLock, network, self.sharesMemory(), attachments, tuning.lendFromUse());
        handshakes = network == null ? null : new Handshakes(network, shared, tuning, ringSelector);
    }

    /** Reserves a context id for a new group. Ids are not reused, so a late message cannot reach the wrong group. */
    public Port newPort() {
        Port port = new Port(this, nextPort);
        ports.put(nextPort, port);
        nextPort = (nextPort + 1) & Integer.MAX_VALUE;
        return port;
    }

    /**
     * Creates the channels of a companion group. Its context id derives from that of the first group, so the ranks need
     * not exchange ids.
     */
    public Port newShadowPort(int of) {
        Port port = new Port(this, Port.shadowOf(of));
        ports.put(port.number(), port);
        return port;
    }

    /** Returns the counters of every peer that this process has known. Any thread may call this. */
    public List<Traffic> traffic() {
        return network == null
                ? List.of()
                : network.peers().stream().map(Peer::traffic).toList();
    }

    public Peer peer(int peerId) {
        return requireNonNull(network).peer(peerId);
    }

    /** Adds a process unless it is already known, and returns its peer id. The record must have been authenticated. */
    public int admit(MemberRecord member) {
        return network == null ? SELF : network.admit(member).id();
    }

    /** Returns whether a process is known and has left or failed. */
    public boolean isGone(UUID token) {
        Peer peer = network == null ? null : network.peer(token);
        return peer != null && peer.isGone();
    }

    public boolean isGone(int peerId) {
        return network != null && network.peer(peerId).isGone();
    }

    /** Sets the members of the current world. */
    public void enter(int[] peerIds) {
        if (network != null) {
            network.enter(Arrays.stream(peerIds).mapToObj(network::peer).toList());
        }
    }

    /** Sends the heartbeats that are due, and evicts peers that have been silent for too long. */
    public void tick(long now) {
        if (network != null) {
            network.heartbeats().tick(now);
        }
    }

    /** Makes the next tick probe whether the watched peers still run. Any thread may call this. */
    public void suspectAll() {
        if (network != null) {
            network.heartbeats().suspectAll();
        }
    }

    public SharedBuffer allocate(DataType type, long bytes) {
        return shared.allocate(type, bytes);
    }

    /** Returns the object that owns this world's {@link Allocation}s. */
    public Object allocator() {
        return shared;
    }

    public void askForProgress() {
        if (network != null) {
            network.link().askForProgress();
        }
    }

    public boolean needsProgress() {
        return network != null && network.link().needsProgress();
    }

    /**
     * Drives UCX and handles control messages. This can close channels, so it must not be called from inside a
     * transfer.
     */
    public boolean poll() {
        boolean happened = network != null && network.poll();
        return (handshakes != null && handshakes.answerDeferred()) || happened;
    }

    public AttachmentCache.Statistics attachments() {
        return attachments.statistics();
    }

    /** Returns each link's protocol selector, by the link's name. */
    public Map<String, ProtocolSelector<?>> selectors() {
        Map<String, ProtocolSelector<?>> selectors = new TreeMap<>(Map.of(Peer.RING_LINK, ringSelector));
        if (network != null) {
            selectors.put(Peer.UCX_LINK, network.link().selector());
        }
        return selectors;
    }

    /** Returns how many groups and UCX channels are not yet fully closed. */
    public int openResources() {
        return ports.size() + (network == null ? 0 : network.link().closingChannels());
    }

    /** Says goodbye and closes UCX. The caller must close every group's channels first. */
    @Override
    public void close() {
        shared.closeAll();
        if (network != null) {
            network.sayGoodbye();
            network.worker().close();
            network.link().close();
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // The reader closes the arena.
    void open(Port port, int peerId, int remotePort, Port.Lane lane, Outbound channel) {
        if (peerId != SELF) {
            requireNonNull(handshakes).offer(new Handshakes.Request(port, peer(peerId), remotePort, lane, channel));
            return;
        }
        Arena arena = Arena.ofShared();
        long address = arena.allocate(Ring.bytesFor(tuning.ringCells(), LOOPBACK_BYTES), 64)
                .address();
        Ring ring = new Ring(address, tuning.ringCells(), LOOPBACK_BYTES);
        // A group closes its outbound channels first, so the reader is the last to access the ring.
        channel.connect(new RingWriter(ring, ringSelector, Loans.NONE, new Traffic(), () -> {}));
        port.accept(peerId, lane, new RingReader(ring, peerId, Loans.NONE, new Traffic(), arena::close));
    }

    void watch(int peerId) {
        if (peerId != SELF) {
            requireNonNull(network).heartbeats().watch(peer(peerId));
        }
    }

    void remember(Port port, Deliberation.Decision decision) {
        decisions.putLast(port.number(), decision);
        if (decisions.size() > REMEMBERED_DECISIONS) {
            decisions.pollFirstEntry();
        }
    }

    void forget(Port port) {
        ports.remove(port.number());
    }

    private final class Router implements Network.Listener {

        @Override
        public void received(Peer sender, ControlFrame frame) {
            if (frame.message() instanceof Deliberation question && answeredFromMemory(sender, frame, question)) {
                return;
            }
            Port port = ports.get(frame.port());
            switch (frame.message()) {
                case ControlMessage.Open open -> requireNonNull(handshakes).answer(port, sender, open);
                case ControlMessage.Opened answer -> requireNonNull(handshakes).answered(sender, answer);
                case ControlMessage.Closed closed ->
                    requireNonNull(network).link().streamEnded(closed.stream(), closed.messages());
                case ControlMessage.Attach request -> shared.attach(sender, request);
                case ControlMessage.Attached answer -> shared.attached(sender, answer);
                case ControlMessage.Detach request -> shared.detach(sender, request);
                case ControlMessage.RecordsWanted _, ControlMessage.Records _ ->
                    worldListener.received(sender, frame.message());
                default -> {
                    if (port != null) {
                        port.tell(group -> group.received(sender.id(), frame.message()));
                    }
                }
            }
            if (port == null && awaitsAnswer(frame.message())) {
                sender.send(frame.replyPort(), frame.port(), new ControlMessage.Left(ControlMessage.Left.UNKNOWN));
            }
        }

        private boolean answeredFromMemory(Peer sender, ControlFrame frame, Deliberation question) {
            Deliberation.Decision decision = decisions.get(frame.port());
            if (decision == null || decision.round() != question.round()) {
                return false;
            }
            if (awaitsAnswer(question)) {
                sender.send(frame.replyPort(), frame.port(), decision);
            }
            return true;
        }

        @Override
        public void invited(ControlMessage.Invitation invitation) {
            worldListener.invited(invitation);
        }

        @Override
        public void gone(Peer peer) {
            worldListener.gone(peer);
            requireNonNull(handshakes).gone(peer);
            shared.gone(peer);
            List.copyOf(ports.values()).forEach(port -> port.tell(group -> group.gone(peer)));
        }

        @Override
        public void left(Peer peer) {
            worldListener.left(peer);
        }

        private static boolean awaitsAnswer(ControlMessage message) {
            return message instanceof ControlMessage.Open
                    || message instanceof ControlMessage.Inquiry
                    || message instanceof Deliberation.Ballot
                    || message instanceof Deliberation.Proposal
                    || (message instanceof ControlMessage.Abort abort && !abort.settled());
        }
    }
}
