package dev.collectives.internal.hazelcast.member;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Probes addresses over TCP for running Hazelcast members. A member that is still starting accepts the connection, and
 * answers once it is ready.
 */
final class MemberProbe {
    /** Each end of a connection between members begins with these bytes. */
    private static final byte[] PROTOCOL_HEADER = "HZC".getBytes(US_ASCII);

    enum ProbeResult {
        MEMBER,
        /** The host is up, and has no member at that port. */
        NO_MEMBER,
        /** The host is down, or beyond a partition. */
        SILENCE
    }

    private MemberProbe() {}

    /** Probes all targets at once, each with its own timeout. Returns the results in the targets' order. */
    static Map<InetSocketAddress, ProbeResult> probe(
            List<InetSocketAddress> targets, InetAddress from, Function<InetSocketAddress, Duration> timeout)
            throws InterruptedException {
        Map<InetSocketAddress, ProbeResult> results = Collections.synchronizedMap(new LinkedHashMap<>());
        targets.forEach(seed -> results.put(seed, ProbeResult.SILENCE));
        List<Thread> probes = targets.stream()
                .map(seed -> Thread.startVirtualThread(() -> results.put(seed, probe(seed, from, timeout.apply(seed)))))
                .toList();
        for (Thread probe : probes) {
            probe.join();
        }
        return results;
    }

    private static ProbeResult probe(InetSocketAddress seed, InetAddress from, Duration timeout) {
        int millis = (int) timeout.toMillis();
        boolean connected = false;
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.bind(new InetSocketAddress(from, 0));
            if (socket.getLocalSocketAddress().equals(seed)) {
                return ProbeResult.NO_MEMBER; // TCP would connect the socket to itself.
            }
            socket.connect(seed, millis);
            connected = true;
            socket.setSoTimeout(millis);
            socket.getOutputStream().write(PROTOCOL_HEADER);
            return Arrays.equals(PROTOCOL_HEADER, socket.getInputStream().readNBytes(PROTOCOL_HEADER.length))
                    ? ProbeResult.MEMBER
                    : ProbeResult.NO_MEMBER;
        } catch (IOException e) {
            return connected || e instanceof ConnectException ? ProbeResult.NO_MEMBER : ProbeResult.SILENCE;
        }
    }
}
