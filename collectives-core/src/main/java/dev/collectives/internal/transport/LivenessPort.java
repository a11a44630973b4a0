package dev.collectives.internal.transport;

import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.net.ByteStream;
import dev.collectives.internal.net.PendingConnections;
import dev.collectives.internal.net.Refusals;
import dev.collectives.internal.net.Sockets;
import dev.collectives.internal.net.Tls;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.topology.NetworkInterfaces;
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
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A TCP port that a process keeps open while it lives, so that other processes can tell its death from its silence.
 *
 * <p>A link reports the same error for a dead peer, an unreachable peer and a peer that has closed the connection. A probe
 * of this port tells them apart. The process is gone only if its host refuses the connection, or if another process
 * answers there.
 *
 * <p>The port answers with a greeting, and then with the process's sealed status.
 */
public final class LivenessPort implements LivenessService, AutoCloseable {
    private static final int PROBE_TIMEOUT_MILLIS = (int) Timeouts.LIVENESS_PROBE.toMillis();

    private static final int MAX_STATUS_BYTES = 16 << 10;
    private static final int MAX_LISTED_LOSSES = 1024;
    private final ServerSocketChannel socket;
    private final Selector selector;
    private final SelectionKey accepting;
    private final Settings settings;
    private final byte[] greeting;
    private final Refusals refusals;
    private final PendingConnections<Answer> pending;
    private volatile Supplier<ProcessStatus> status = () -> ProcessStatus.NONE;

    /**
     * What a probe and its answer need.
     *
     * @param tls null for connections in the clear
     * @param network as in {@link LivenessAddress}
     */
    public record Settings(Secret secret, @Nullable Tls tls, String network, Ticker ticker) {}

    /** Takes ownership of a listener that does not block. */
    public LivenessPort(ServerSocketChannel socket, UUID incarnationId, Settings settings) throws IOException {
        this.socket = socket;
        this.settings = settings;
        greeting = greeting(incarnationId);
        refusals = new Refusals("The liveness port", settings.ticker);
        pending = new PendingConnections<>(settings.ticker, (answer, reason) -> {
            refusals.log(answer.stream.channel(), reason);
            answer.stream.close();
        });
        selector = Selector.open();
        accepting = socket.register(selector, SelectionKey.OP_ACCEPT);
        LibraryThreads.start("collectives-liveness", () -> {
            LibraryThreads.repeat(selector::isOpen, this::serve);
            pending.all().forEach(answer -> answer.stream.close());
        });
    }

    public LivenessAddress address() {
        return new LivenessAddress(
                NetworkInterfaces.literal(socket.socket().getInetAddress()),
                socket.socket().getLocalPort(),
                settings.network);
    }

    @Override
    public void answerWith(Supplier<ProcessStatus> source) {
        status = source;
    }

    @Override
    public ProbeResult ask(MemberRecord process) {
        return ask(process, settings.secret, settings.tls, settings.network);
    }

    /** Connects to a process's port and compares the greeting. This can block for a few seconds. */
    public static Liveness probe(MemberRecord process, @Nullable Tls tls) {
        String network = process.liveness().network().isEmpty() ? "" : Placement.networkOfThisProcess();
        return ask(process, Secret.NONE, tls, network).liveness();
    }

    private static ProbeResult ask(MemberRecord process, Secret secret, @Nullable Tls tls, String network) {
        LivenessAddress liveness = process.liveness();
        Liveness ifItFails = Liveness.UNKNOWN;
        try (Socket probe = new Socket(Proxy.NO_PROXY)) {
            // This creates the descriptor, the lack of which says nothing about the other process.
            probe.setSoTimeout(PROBE_TIMEOUT_MILLIS);
            ifItFails = Liveness.UNREACHABLE;
            InetAddress host = InetAddress.ofLiteral(liveness.host());
            if (host.isLoopbackAddress() && !liveness.network().equals(network)) {
                return new ProbeResult(Liveness.UNREACHABLE);
            }
            probe.connect(new InetSocketAddress(host, liveness.port()), PROBE_TIMEOUT_MILLIS);
            ifItFails = Liveness.REACHABLE;
            InputStream in = (tls == null ? probe : tls.secure(probe, true)).getInputStream();
            byte[] expected = greeting(process.incarnationId());
            byte[] answer = in.readNBytes(expected.length);
            if (!Arrays.equals(answer, expected)) {
                return new ProbeResult(answer.length == expected.length ? Liveness.GONE : Liveness.REACHABLE);
            }
            byte[] sealed = in.readNBytes(MAX_STATUS_BYTES);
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

    private void serve() {
        try {
            accepting.interestOps(pending.hasRoom() ? SelectionKey.OP_ACCEPT : 0);
            long millis =
                    Math.min(PROBE_TIMEOUT_MILLIS / 2, TimeUnit.NANOSECONDS.toMillis(settings.ticker.maxSleepNanos()));
            selector.select(this::serve, millis);
            pending.expire();
        } catch (IOException | ClosedSelectorException | CancelledKeyException e) {
            // The port has closed.
        }
    }

    private void serve(SelectionKey key) {
        if (key.attachment() instanceof Answer answer) {
            answer.advance();
            return;
        }
        SocketChannel channel = null;
        try {
            channel = Sockets.accept(socket);
            if (channel != null) {
                Answer answer = new Answer(ByteStream.accepted(channel, settings.tls));
                pending.add(answer);
                channel = null;
                answer.advance();
            }
        } catch (IOException e) {
            // The prober has disconnected, or this process has run out of file descriptors for the moment.
            LockSupport.parkNanos(1_000_000);
        } finally {
            if (channel != null) {
                Sockets.close(channel);
            }
        }
    }

    /** The answer to one probe. In the clear it is written at once, and under TLS after the handshake. */
    private final class Answer {
        final ByteStream stream;
        private @Nullable ByteBuffer reply;

        Answer(ByteStream stream) {
            this.stream = stream;
        }

        void advance() {
            boolean goesOn = false;
            try {
                if (reply == null && stream.handshake()) {
                    reply = ByteBuffer.wrap(reply());
                }
                if (reply == null || !stream.write(reply)) {
                    stream.channel()
                            .register(
                                    selector,
                                    stream.isWriteBlocked() ? SelectionKey.OP_WRITE : SelectionKey.OP_READ,
                                    this);
                    goesOn = true;
                }
            } catch (IOException e) {
                refusals.log(stream.channel(), e);
            } finally {
                if (!goesOn) {
                    pending.remove(this);
                    stream.close();
                }
            }
        }
    }

    private byte[] reply() {
        ProcessStatus now = status.get();
        WireWriter content = new WireWriter().raw(greeting).flag(now.heldUp());
        content.list(now.lost().reversed().stream().limit(MAX_LISTED_LOSSES).toList(), content::int64);
        return new WireWriter()
                .raw(greeting)
                .raw(settings.secret.seal(content.toBytes()))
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
