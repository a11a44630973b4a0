package dev.collectives.internal.cluster.hazelcast;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Asks whether Hazelcast members are running. One that is still starting has its port open, and answers when ready. */
final class Knock {
    /** Each end of a connection between members begins with these bytes. */
    private static final byte[] GREETING = "HZC".getBytes(US_ASCII);

    private Knock() {}

    /** Knocks at all doors at once, and returns those that answer in the time given to each. */
    static List<InetSocketAddress> at(
            List<InetSocketAddress> doors, InetAddress from, Function<InetSocketAddress, Duration> patience)
            throws InterruptedException {
        Map<InetSocketAddress, Boolean> answers = new ConcurrentHashMap<>();
        List<Thread> knocks = doors.stream()
                .map(door ->
                        Thread.startVirtualThread(() -> answers.put(door, answers(door, from, patience.apply(door)))))
                .toList();
        for (Thread knock : knocks) {
            knock.join();
        }
        return doors.stream().filter(door -> answers.getOrDefault(door, false)).toList();
    }

    private static boolean answers(InetSocketAddress door, InetAddress from, Duration patience) {
        int millis = (int) patience.toMillis();
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.bind(new InetSocketAddress(from, 0));
            if (socket.getLocalSocketAddress().equals(door)) {
                return false; // TCP would connect the socket to itself.
            }
            socket.connect(door, millis);
            socket.setSoTimeout(millis);
            socket.getOutputStream().write(GREETING);
            return Arrays.equals(GREETING, socket.getInputStream().readNBytes(GREETING.length));
        } catch (IOException e) {
            return false;
        }
    }
}
