package dev.collectives.internal.transport;

import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.wire.BeaconAddress;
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
public final class Beacon implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 1000;
    private static final int BACKLOG = 1024;
    private static final String NETWORK = Placement.networkOfThisProcess();

    private final ServerSocket socket;

    /** The result of a probe. */
    public enum Finding {
        GONE,
        /** The port is open. The process exists, though it may be stopped. */
        REACHABLE,
        /** The host does not answer. The process may still run on the other side of a partition. */
        UNREACHABLE
    }

    private Beacon(ServerSocket socket) {
        this.socket = socket;
    }

    /** Listens on the first free port of a range. The range 0 to 0 means any port. */
    public static Beacon open(UUID token, InetAddress address, int firstPort, int lastPort) {
        for (int port = firstPort; ; port++) {
            try {
                Beacon beacon = new Beacon(new ServerSocket(port, BACKLOG, address));
                Thread.ofPlatform().name("collectives-beacon").daemon().start(() -> beacon.answer(bytesOf(token)));
                return beacon;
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

    public BeaconAddress address() {
        return new BeaconAddress(
                socket.getInetAddress().getHostAddress().replaceFirst("%.*", ""), socket.getLocalPort(), NETWORK);
    }

    /** Connects to a process's port and compares the greeting. This can block for two seconds. */
    public static Finding probe(MemberRecord process) {
        BeaconAddress beacon = process.beacon();
        boolean connected = false;
        try (Socket probe = new Socket(Proxy.NO_PROXY)) {
            InetAddress host = InetAddress.ofLiteral(beacon.host());
            if (host.isLoopbackAddress() && !beacon.network().equals(NETWORK)) {
                return Finding.UNREACHABLE;
            }
            probe.connect(new InetSocketAddress(host, beacon.port()), PATIENCE_MILLIS);
            connected = true;
            probe.setSoTimeout(PATIENCE_MILLIS);
            byte[] expected = bytesOf(process.token());
            byte[] answer = probe.getInputStream().readNBytes(expected.length);
            return answer.length == expected.length && !Arrays.equals(answer, expected)
                    ? Finding.GONE
                    : Finding.REACHABLE;
        } catch (ConnectException refused) {
            return Finding.GONE;
        } catch (IOException | IllegalArgumentException e) {
            return connected ? Finding.REACHABLE : Finding.UNREACHABLE;
        }
    }

    private void answer(byte[] token) {
        while (!socket.isClosed()) {
            try (Socket probe = socket.accept()) {
                probe.getOutputStream().write(token);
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
    private static byte[] bytesOf(UUID token) {
        return new WireWriter().int64(token.getLeastSignificantBits()).toBytes();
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
