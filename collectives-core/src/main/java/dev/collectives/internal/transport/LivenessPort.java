package dev.collectives.internal.transport;

import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.LivenessService.Liveness;
import dev.collectives.internal.transport.LivenessService.ProbeResult;
import dev.collectives.internal.transport.LivenessService.ProcessStatus;
import dev.collectives.internal.wire.LivenessAddress;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import dev.collectives.internal.wire.WireReader;
import dev.collectives.internal.wire.WireWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A TCP port that a process keeps open while it lives, so that other processes can tell its death from its silence.
 *
 * <p>UCX reports the same error for a dead peer, an unreachable peer and a peer that has closed the connection. A probe
 * of this port tells them apart. The process is gone only if its host refuses the connection, or if another process
 * answers there.
 *
 * <p>The port answers with a greeting, and then with the process's sealed status.
 */
public final class LivenessPort implements LivenessService, AutoCloseable {
    private static final int PROBE_TIMEOUT_MILLIS = (int) Timeouts.LIVENESS_PROBE.toMillis();
    private static final int BACKLOG = 1024;
    private static final int MAX_STATUS_BYTES = 16 << 10;
    private static final int MAX_LISTED_LOSSES = 1024;
    private static final String NETWORK_NAMESPACE = Placement.networkOfThisProcess();

    /** More than accepting a connection allocates. */
    private static final int HEADROOM_BYTES = 8 << 10;

    private final ServerSocketChannel socket;
    private final Selector selector;

    private final Secret secret;
    private final AtomicReference<byte @Nullable []> headroom = new AtomicReference<>();
    private volatile Supplier<ProcessStatus> status = () -> ProcessStatus.NONE;

    private LivenessPort(InetSocketAddress address, Secret secret, byte[] greeting) throws IOException {
        this.secret = secret;
        socket = ServerSocketChannel.open();
        try {
            socket.bind(address, BACKLOG).configureBlocking(false);
            selector = Selector.open();
            socket.register(selector, SelectionKey.OP_ACCEPT);
        } catch (IOException e) {
            socket.close();
            throw e;
        }
        LibraryThreads.start(
                "collectives-liveness", () -> LibraryThreads.repeat(selector::isOpen, () -> answer(greeting)));
    }

    /** Listens on the first free port of a range. The range 0 to 0 means any port. */
    public static LivenessPort open(
            UUID incarnationId, InetAddress address, int firstPort, int lastPort, Secret secret) {
        for (int port = firstPort; ; port++) {
            try {
                return new LivenessPort(new InetSocketAddress(address, port), secret, greeting(incarnationId));
            } catch (IOException e) {
                if (!(e instanceof BindException) || port >= lastPort) {
                    throw new UncheckedIOException(
                            "Cannot listen on %s, ports %d to %d"
                                    .formatted(address.getHostAddress(), firstPort, lastPort),
                            e);
                }
            }
        }
    }

    public LivenessAddress address() {
        return new LivenessAddress(
                socket.socket().getInetAddress().getHostAddress().replaceFirst("%.*", ""),
                socket.socket().getLocalPort(),
                NETWORK_NAMESPACE);
    }

    @Override
    public void answerWith(Supplier<ProcessStatus> source) {
        status = source;
    }

    @Override
    public ProbeResult ask(MemberRecord process) {
        return ask(process, secret);
    }

    /** Connects to a process's port and compares the greeting. This can block for a few seconds. */
    public static Liveness probe(MemberRecord process) {
        return ask(process, Secret.NONE).liveness();
    }

    private static ProbeResult ask(MemberRecord process, Secret secret) {
        LivenessAddress liveness = process.liveness();
        Liveness ifItFails = Liveness.UNKNOWN;
        try (Socket probe = new Socket(Proxy.NO_PROXY)) {
            // This creates the descriptor, the lack of which says nothing about the other process.
            probe.setSoTimeout(PROBE_TIMEOUT_MILLIS);
            ifItFails = Liveness.UNREACHABLE;
            InetAddress host = InetAddress.ofLiteral(liveness.host());
            if (host.isLoopbackAddress() && !liveness.network().equals(NETWORK_NAMESPACE)) {
                return new ProbeResult(Liveness.UNREACHABLE);
            }
            probe.connect(new InetSocketAddress(host, liveness.port()), PROBE_TIMEOUT_MILLIS);
            ifItFails = Liveness.REACHABLE;
            byte[] expected = greeting(process.incarnationId());
            byte[] answer = probe.getInputStream().readNBytes(expected.length);
            if (!Arrays.equals(answer, expected)) {
                return new ProbeResult(answer.length == expected.length ? Liveness.GONE : Liveness.REACHABLE);
            }
            byte[] sealed = probe.getInputStream().readNBytes(MAX_STATUS_BYTES);
            return new ProbeResult(
                    Liveness.REACHABLE, sealed.length == 0 ? ProcessStatus.NONE : decode(sealed, process, secret));
        } catch (ConnectException refused) {
            return new ProbeResult(Liveness.GONE);
        } catch (IOException | IllegalArgumentException | WireException e) {
            return new ProbeResult(ifItFails);
        }
    }

    private static ProcessStatus decode(byte[] sealed, MemberRecord process, Secret secret) {
        Secret.Unsealed opened = secret.open(sealed);
        WireReader in = new WireReader(opened.content());
        return opened.isAuthentic() && in.int64() == process.callerId()
                ? new ProcessStatus(in.flag(), in.list(in::int64))
                : ProcessStatus.NONE;
    }

    private void answer(byte[] greeting) {
        try {
            if (selector.select(_ -> {}, PROBE_TIMEOUT_MILLIS) == 0) {
                return;
            }
            // The JDK leaks a connection that it accepts while the heap is full, so that must show first.
            headroom.set(new byte[HEADROOM_BYTES]);
            headroom.set(null);
            try (SocketChannel probe = socket.accept()) {
                if (probe != null) {
                    probe.write(ByteBuffer.wrap(reply(greeting)));
                }
            }
        } catch (IOException | ClosedSelectorException e) {
            // The prober has disconnected, the port has closed, or this process has run out of file descriptors for the
            // moment.
            LockSupport.parkNanos(1_000_000);
        }
    }

    private byte[] reply(byte[] greeting) {
        ProcessStatus now = status.get();
        WireWriter content = new WireWriter().raw(greeting).flag(now.heldUp());
        content.list(now.lost().reversed().stream().limit(MAX_LISTED_LOSSES).toList(), content::int64);
        return new WireWriter()
                .raw(greeting)
                .raw(secret.seal(content.toBytes()))
                .toBytes();
    }

    /**
     * Returns the low half of the id. The high half identifies heartbeats, so unauthenticated callers must not learn
     * it.
     */
    private static byte[] greeting(UUID incarnationId) {
        return new WireWriter().int64(incarnationId.getLeastSignificantBits()).toBytes();
    }

    /** The selector closes first, since a socket stays open for as long as it is registered. */
    @Override
    public void close() {
        try (socket) {
            selector.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
