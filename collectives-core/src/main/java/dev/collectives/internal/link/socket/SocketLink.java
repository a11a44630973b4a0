package dev.collectives.internal.link.socket;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.link.Connection;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.MemoryMapper;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.Staged;
import dev.collectives.internal.link.StreamOffer;
import dev.collectives.internal.net.ByteStream;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
import dev.collectives.internal.wire.ControlMessage.RemoteMemory;
import dev.collectives.internal.wire.MemberRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.ServerSocketChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The link on the JDK's sockets. It carries payload, control messages and heartbeats, with or without TLS. */
public final class SocketLink implements ControlLink {
    /** The name of the link's port among the services of a {@link MemberRecord}. */
    public static final String SERVICE = "socket-link";

    final SocketSettings settings;
    final FramePool pool = new FramePool();
    final Poller poller;
    final Acceptor acceptor;

    /** Whether any connection has read something since the last progress. Another channel may wait for it. */
    boolean hasReceived;

    private final ProtocolSelector<StreamWriter> selector;

    /** By incarnation id, since a peer may connect before this process knows of it. */
    private final Map<UUID, SocketConnection> connections = new HashMap<>();

    /** Unlike a queue in an array, this one stays whole if adding finds the heap full. */
    private final Queue<byte[]> messages = new ConcurrentLinkedQueue<>();

    private LongConsumer heartbeatHandler = _ -> {};
    private boolean progressRequested;
    private volatile boolean closed;

    /** Takes ownership of a listener that does not block. */
    public SocketLink(ServerSocketChannel listener, SocketSettings settings) throws IOException {
        this.settings = settings;
        selector = new ProtocolSelector<>(
                List.of(new Staged<>(Protocol.STAGED, "socket"), new Staged<>(Protocol.PIPELINE, "socket")),
                settings.costs(),
                settings.tuning());
        poller = new Poller();
        acceptor = new Acceptor(listener, settings, poller, new Incoming());
        poller.register(listener, acceptor);
    }

    @Override
    public LinkKind kind() {
        return LinkKind.SOCKET;
    }

    @Override
    public ProtocolSelector<?> selector() {
        return selector;
    }

    @Override
    public Offer offer(LinkPeer peer) {
        return new StreamOffer(answer -> {
            SocketConnection connection = connectionTo(peer.member().incarnationId());
            return connection.writers.add(new StreamWriter(connection, answer.stream(), peer.traffic(), selector));
        });
    }

    @Override
    public Acceptance accept(LinkPeer peer, Open request) {
        StreamReader reader = connectionTo(peer.member().incarnationId()).newReader(peer);
        return new Acceptance(reader, new Opened(request.channel(), reader.stream, "", RemoteMemory.NONE));
    }

    @Override
    public void forget(LinkPeer peer) {
        connections.remove(peer.member().incarnationId());
    }

    @Override
    public Connection connect(LinkPeer peer, Consumer<String> onFailure) {
        MemberRecord member = peer.member();
        SocketConnection connection = connectionTo(member.incarnationId());
        InetSocketAddress address = new InetSocketAddress(
                InetAddress.ofLiteral(member.liveness().host()),
                requireNonNull(member.services().get(SERVICE)));
        String failure = connection.want(address, onFailure);
        if (failure != null) {
            throw new LinkFailure(peer.id(), failure);
        }
        return connection;
    }

    @Override
    public void ban(MemberRecord process) {
        connectionTo(process.incarnationId()).close();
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
    public byte @Nullable [] pollMessage() {
        return messages.poll();
    }

    @Override
    public void requestProgress() {
        progressRequested = true;
    }

    @Override
    public boolean needsProgress() {
        return progressRequested || poller.hasDue();
    }

    @Override
    public boolean progress() {
        progressRequested = false;
        hasReceived = false;
        if (closed) {
            return false;
        }
        try {
            boolean happened = poller.poll();
            acceptor.expire();
            return happened;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public boolean arm() {
        if (closed || hasMessages() || !poller.arm()) {
            return false;
        }
        acceptor.arm();
        if (hasReceived) {
            poller.wake();
        }
        return true;
    }

    @Override
    public void awaitEvent(int timeoutMillis) {
        try {
            poller.sleep(timeoutMillis);
        } catch (ClosedSelectorException e) {
            // The link has closed meanwhile, which ends the sleep too.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void wake() {
        poller.wake();
    }

    @Override
    public @Nullable MemoryMapper memoryMapper() {
        return null;
    }

    /** Returns the native memory that frames take. */
    public long bufferBytes() {
        return pool.bytes();
    }

    @Override
    public void close() {
        closed = true;
        connections.values().forEach(SocketConnection::close);
        try (pool;
                poller) {
            acceptor.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void received(byte[] message) {
        messages.add(message);
        requestProgress();
    }

    void receivedHeartbeat(long word) {
        heartbeatHandler.accept(word);
        requestProgress();
    }

    private SocketConnection connectionTo(UUID peer) {
        return connections.computeIfAbsent(peer, _ -> new SocketConnection(this, peer));
    }

    private final class Incoming implements Acceptor.Listener {
        @Override
        public Acceptor.Verdict judge(UUID peer) {
            return connectionTo(peer).judgeIncoming();
        }

        @Override
        public void accepted(UUID peer, ByteStream stream) throws IOException {
            connectionTo(peer).adopt(stream);
        }
    }
}
