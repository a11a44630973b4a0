package dev.collectives.internal.transport;

import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.wire.LivenessAddress;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.WireWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/**
 * A TCP port that a process keeps open while it lives, so that other processes can tell its death from its silence.
 *
 * <p>UCX reports the same error for a dead peer, an unreachable peer and a peer that has closed the connection. A probe
 * of this port tells them apart. The process is gone only if its host refuses the connection, or if another process
 * answers there.
 */
public final class LivenessPort implements AutoCloseable {
    private static final int PROBE_TIMEOUT_MILLIS = (int) Timeouts.LIVENESS_PROBE.toMillis();
    private static final int BACKLOG = 1024;
    private static final String NETWORK_NAMESPACE = Placement.networkOfThisProcess();

    private final ServerSocket socket;

    /** The result of a probe. */
    public enum Liveness {
        GONE,
        /** The port is open. The process exists, though it may be stopped. */
        REACHABLE,
        /** The host does not answer. The process may still run on the other side of a partition. */
        UNREACHABLE
    }

    private LivenessPort(ServerSocket socket) {
        this.socket = socket;
    }

    /** Listens on the first free port of a range. The range 0 to 0 means any port. */
    public static LivenessPort open(UUID incarnationId, InetAddress address, int firstPort, int lastPort) {
        for (int port = firstPort; ; port++) {
            try {
                LivenessPort liveness = new LivenessPort(new ServerSocket(port, BACKLOG, address));
                Thread.ofPlatform()
                        .name("collectives-liveness")
                        .daemon()
                        .start(() -> liveness.acceptLoop(greeting(incarnationId)));
                return liveness;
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
                socket.getInetAddress().getHostAddress().replaceFirst("%.*", ""),
                socket.getLocalPort(),
                NETWORK_NAMESPACE);
    }

    /** Connects to a process's port and compares the greeting. This can block for two seconds. */
    public static Liveness probe(MemberRecord process) {
        LivenessAddress liveness = process.liveness();
        boolean connected = false;
        try (Socket probe = new Socket(Proxy.NO_PROXY)) {
            InetAddress host = InetAddress.ofLiteral(liveness.host());
            if (host.isLoopbackAddress() && !liveness.network().equals(NETWORK_NAMESPACE)) {
                return Liveness.UNREACHABLE;
            }
            probe.connect(new InetSocketAddress(host, liveness.port()), PROBE_TIMEOUT_MILLIS);
            connected = true;
            probe.setSoTimeout(PROBE_TIMEOUT_MILLIS);
            byte[] expected = greeting(process.incarnationId());
            byte[] answer = probe.getInputStream().readNBytes(expected.length);
            return answer.length == expected.length && !Arrays.equals(answer, expected)
                    ? Liveness.GONE
                    : Liveness.REACHABLE;
        } catch (ConnectException refused) {
            return Liveness.GONE;
        } catch (IOException | IllegalArgumentException e) {
            return connected ? Liveness.REACHABLE : Liveness.UNREACHABLE;
        }
    }

    private void acceptLoop(byte[] incarnationId) {
        while (!socket.isClosed()) {
            try (Socket probe = socket.accept()) {
                probe.getOutputStream().write(incarnationId);
            } catch (IOException e) {
                // The prober has disconnected, or this process has run out of file descriptors for the moment.
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    /**
     * Returns the low half of the id. The high half identifies heartbeats, so unauthenticated callers must not learn
     * it.
     */
    private static byte[] greeting(UUID incarnationId) {
        return new WireWriter().int64(incarnationId.getLeastSignificantBits()).toBytes();
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
