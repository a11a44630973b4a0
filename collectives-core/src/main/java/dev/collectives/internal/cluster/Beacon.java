package dev.collectives.internal.cluster;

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
 * A port that a process holds for life, so that others can tell its death from its silence.
 *
 * <p>UCX cannot tell them: it reports a dead peer, an unreachable one and one that has hung up on us alike. But only when
 * the process is gone does its host refuse a connection to this port, or does another process answer there.
 */
public final class Beacon implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 1000;
    private static final int BACKLOG = 1024;
    private static final String NETWORK = Placement.networkOfThisProcess();

    private final ServerSocket socket;

    /** What a probe shows of a process. */
    public enum Finding {
        GONE,
        /** Its port is open, though it may be stopped. */
        REACHABLE,
        /** It may be running beyond a partition. */
        UNREACHABLE
    }

    private Beacon(ServerSocket socket) {
        this.socket = socket;
    }

    /** Listens on the first free port of a range, or on any if that is 0 to 0. */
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

    /** It may block for two seconds. */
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
                // The prober went away, or this process is out of descriptors for the moment.
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    /** Half of the token: the other half identifies heartbeats, and is not for strangers. */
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
