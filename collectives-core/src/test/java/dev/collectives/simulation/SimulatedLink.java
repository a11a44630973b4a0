package dev.collectives.simulation;

import dev.collectives.internal.link.Connection;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.MemoryMapper;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.Sender;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
import dev.collectives.internal.wire.ControlMessage.RemoteMemory;
import dev.collectives.internal.wire.MemberRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** A process's link to the simulated network. It stands in UCX's place, and so has UCX's kind. */
final class SimulatedLink implements ControlLink {
    final SimulatedProcess process;
    private final SimulatedNetwork network;
    private final Map<SimulatedLink, SimulatedConnection> connections = new LinkedHashMap<>();
    private final Set<SimulatedLink> banned = new HashSet<>();
    private final List<SimulatedChannel> accepted = new ArrayList<>();
    private final Queue<Runnable> events = new ArrayDeque<>();
    private final Queue<byte[]> messages = new ArrayDeque<>();
    private LongConsumer heartbeatHandler = _ -> {};
    private Thread sleeper;
    private boolean woken;
    private boolean progressRequested;
    private boolean closed;

    SimulatedLink(SimulatedProcess process, SimulatedNetwork network) {
        this.process = process;
        this.network = network;
    }

    /** Takes a packet, or answers it with a reset. */
    void receive(SimulatedConnection from, Runnable event) {
        if (closed || banned.contains(from.local)) {
            network.new Pipe(process, from.local.process).send(() -> from.fail("Connection reset by remote peer"));
        } else {
            queueEvent(event);
        }
    }

    void queueEvent(Runnable event) {
        events.add(event);
        process.onArrival();
        wake();
    }

    void queueMessage(byte[] message) {
        messages.add(message);
    }

    void handleHeartbeat(long word) {
        heartbeatHandler.accept(word);
    }

    void resetConnectionTo(SimulatedLink remote) {
        Optional.ofNullable(connections.get(remote))
                .ifPresent(connection -> connection.fail("Connection reset by remote peer"));
    }

    /** Does what the kernel does for a killed process. */
    void crash() {
        closed = true;
        connections.values().forEach(SimulatedConnection::close);
    }

    @Override
    public void close() {
        closed = true;
        connections.values().stream()
                .filter(connection -> !connection.isClosed())
                .forEach(SimulatedConnection::shutDown);
    }

    @Override
    public Connection connect(LinkPeer peer, Consumer<String> onFailure) {
        return connections.computeIfAbsent(
                network.linkOf(peer.member()), remote -> new SimulatedConnection(network, this, remote, onFailure));
    }

    @Override
    public void ban(MemberRecord member) {
        banned.add(network.linkOf(member));
    }

    @Override
    public Offer offer(LinkPeer peer) {
        SimulatedLink remote = network.linkOf(peer.member());
        return new Offer() {
            @Override
            public Open addTo(Open request) {
                return request;
            }

            @Override
            public boolean isChosenBy(Opened answer) {
                return answer.stream() >= 0;
            }

            @Override
            public Sender connect(Opened answer) {
                return remote.accepted.get(answer.stream()).sendingEnd(connections.get(remote), peer.id());
            }

            @Override
            public void withdraw() {}
        };
    }

    @Override
    public Acceptance accept(LinkPeer peer, Open request) {
        accepted.add(new SimulatedChannel(network, process));
        return new Acceptance(
                accepted.getLast().receivingEnd(peer.id()),
                new Opened(request.channel(), accepted.size() - 1, "", RemoteMemory.NONE));
    }

    @Override
    public boolean progress() {
        process.mayPreempt();
        boolean happened = !events.isEmpty();
        progressRequested = happened;
        while (!events.isEmpty()) {
            events.remove().run();
        }
        return happened;
    }

    @Override
    public void requestProgress() {
        progressRequested = true;
    }

    @Override
    public boolean needsProgress() {
        return progressRequested;
    }

    @Override
    public boolean arm() {
        woken = false;
        return events.isEmpty() && messages.isEmpty();
    }

    @Override
    public void awaitEvent(int timeoutMillis) {
        if (!woken) {
            sleeper = Thread.currentThread();
            process.park(TimeUnit.MILLISECONDS.toNanos(timeoutMillis));
            sleeper = null;
        }
    }

    @Override
    public void wake() {
        woken = true;
        LockSupport.unpark(sleeper);
    }

    @Override
    public void onHeartbeat(LongConsumer handler) {
        heartbeatHandler = handler;
    }

    @Override
    public boolean hasMessages() {
        return !messages.isEmpty();
    }

    @Override
    public byte[] pollMessage() {
        return messages.poll();
    }

    @Override
    public LinkKind kind() {
        return LinkKind.UCX;
    }

    @Override
    public ProtocolSelector<?> selector() {
        throw new UnsupportedOperationException("Only reports ask for it, and a schedule makes none");
    }

    @Override
    public MemoryMapper memoryMapper() {
        return null;
    }
}
