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
public final class Knock {
    /** Each end of a connection between members begins with these bytes. */
    private static final byte[] GREETING = "HZC".getBytes(US_ASCII);

    public enum Response {
        MEMBER,
        /** The host is up, and has no member at that port. */
        NO_MEMBER,
        /** The host is down, or beyond a partition. */
        SILENCE
    }

    private Knock() {}

    /** Probes all targets at once, each with its own timeout. Returns the results in the targets' order. */
    public static Map<InetSocketAddress, Response> at(
            List<InetSocketAddress> doors, InetAddress from, Function<InetSocketAddress, Duration> patience)
            throws InterruptedException {
        Map<InetSocketAddress, Response> responses = Collections.synchronizedMap(new LinkedHashMap<>());
        doors.forEach(door -> responses.put(door, Response.SILENCE));
        List<Thread> knocks = doors.stream()
                .map(door -> Thread.startVirtualThread(() -> responses.put(door, at(door, from, patience.apply(door)))))
                .toList();
        for (Thread knock : knocks) {
            knock.join();
        }
        return responses;
    }

    private static Response at(InetSocketAddress door, InetAddress from, Duration patience) {
        int millis = (int) patience.toMillis();
        boolean connected = false;
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.bind(new InetSocketAddress(from, 0));
            if (socket.getLocalSocketAddress().equals(door)) {
                return Response.NO_MEMBER; // TCP would connect the socket to itself.
            }
            socket.connect(door, millis);
            connected = true;
            socket.setSoTimeout(millis);
            socket.getOutputStream().write(GREETING);
            return Arrays.equals(GREETING, socket.getInputStream().readNBytes(GREETING.length))
                    ? Response.MEMBER
                    : Response.NO_MEMBER;
        } catch (IOException e) {
            return connected || e instanceof ConnectException ? Response.NO_MEMBER : Response.SILENCE;
        }
    }
}
