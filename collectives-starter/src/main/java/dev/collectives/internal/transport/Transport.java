package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.internal.cluster.Roster;
import dev.collectives.internal.link.Traffic;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.link.shm.Loans;
import dev.collectives.internal.link.shm.Ring;
import dev.collectives.internal.link.shm.RingReader;
import dev.collectives.internal.link.shm.RingWriter;
import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.ucx.UcxWorker;
import java.lang.foreign.Arena;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A rank's way to the others: it opens ports, and routes each control message to the part that it concerns. */
public final class Transport implements AutoCloseable {
    private static final int LOOPBACK_BYTES = 64 << 10;

    private final Roster roster;
    private final Tuning tuning;
    /** Both are null in a world of one. */
    private final @Nullable Network network;

    private final @Nullable Handshakes handshakes;
    private final SharedMemory shared;
    private final Map<Integer, Port> ports = new HashMap<>();
    private int nextPort;

    /** It takes over the worker, which a world of one does not have. */
    public Transport(
            @Nullable UcxWorker worker, Roster roster, Tuning tuning, boolean sharedMemory, ReentrantLock lock) {
        this.roster = roster;
        this.tuning = tuning;
        network = worker == null ? null : new Network(worker, roster, tuning, new Router());
        shared = new SharedMemory(lock, network, sharedMemory);
        handshakes = network == null ? null : new Handshakes(network, shared, tuning);
    }

    /** The first port has number 0 on every rank. Numbers are not used again, so a late message finds no group. */
    public Port newPort() {
        Port port = new Port(this, nextPort);
        ports.put(nextPort, port);
        nextPort = (nextPort + 1) & Integer.MAX_VALUE;
        return port;
    }

    public Peer peer(int worldRank) {
        return requireNonNull(network).peer(worldRank);
    }

    public SharedBuffer allocate(DataType type, long bytes) {
        return shared.allocate(type, bytes);
    }

    /** What this world's {@link Allocation}s belong to. */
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

    /** Drives UCX and handles control messages. That can close channels, so never call it from inside a transfer. */
    public boolean poll() {
        return network != null && network.poll();
    }

    /** Ports and UCX channels that are not fully closed. */
    public int openResources() {
        return ports.size() + (network == null ? 0 : network.link().closingChannels());
    }

    /** Close every port first. */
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
    void open(Port port, int worldRank, int remotePort, Port.Lane lane, Outbound channel) {
        if (worldRank != roster.rank()) {
            requireNonNull(handshakes).offer(port, peer(worldRank), remotePort, lane, channel);
            return;
        }
        Arena arena = Arena.ofShared();
        long address = arena.allocate(Ring.bytesFor(tuning.ringCells(), LOOPBACK_BYTES), 64)
                .address();
        Ring ring = new Ring(address, tuning.ringCells(), LOOPBACK_BYTES);
        // A port closes its outbound channels first, so the reader is the last to touch the ring.
        channel.connect(new RingWriter(ring, tuning, Loans.NONE, new Traffic(), () -> {}));
        port.accept(worldRank, lane, new RingReader(ring, worldRank, Loans.NONE, arena::close));
    }

    void forget(Port port) {
        ports.remove(port.number());
    }

    private final class Router implements Network.Listener {

        @Override
        public void received(Peer sender, ControlFrame frame) {
            Port port = ports.get(frame.port());
            switch (frame.message()) {
                case ControlMessage.Open open -> requireNonNull(handshakes).answer(port, sender, open);
                case ControlMessage.Opened answer -> requireNonNull(handshakes).answered(sender, answer);
                case ControlMessage.Closed closed ->
                    requireNonNull(network).link().streamEnded(closed.stream(), closed.messages());
                case ControlMessage.Attach request -> shared.attach(sender, request);
                case ControlMessage.Attached answer -> shared.attached(sender, answer);
                case ControlMessage.Detach request -> shared.detach(sender, request);
                default -> {
                    if (port != null) {
                        port.tell(group -> group.received(sender.worldRank(), frame.message()));
                    }
                }
            }
            if (port == null && awaitsAnswer(frame.message())) {
                sender.send(frame.replyPort(), frame.port(), new ControlMessage.Left(ControlMessage.Left.UNKNOWN));
            }
        }

        @Override
        public void gone(Peer peer) {
            requireNonNull(handshakes).gone(peer);
            shared.gone(peer);
            List.copyOf(ports.values()).forEach(port -> port.tell(group -> group.gone(peer)));
        }

        private static boolean awaitsAnswer(ControlMessage message) {
            return message instanceof ControlMessage.Open
                    || message instanceof ControlMessage.Inquiry
                    || (message instanceof ControlMessage.Abort abort && !abort.settled());
        }
    }
}
