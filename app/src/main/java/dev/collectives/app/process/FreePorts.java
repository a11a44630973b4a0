package dev.collectives.app.process;

import dev.collectives.app.cli.CommandException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Picks ports for ranks to listen on. Seconds pass before a rank binds its port, so ports come from outside the
 * kernel's ephemeral range. They are picked at random, so that two launches are unlikely to collide.
 */
public final class FreePorts {
    private static final int MIN_PORT = 10_000;
    private static final int PORT_LIMIT = 65_536;
    private static final int TRIES = 100_000;
    private static final Path EPHEMERAL_RANGE = Path.of("/proc/sys/net/ipv4/ip_local_port_range");

    private FreePorts() {}

    public static List<Integer> pick(int count) {
        // On some hosts the ephemeral range covers every port. Any free port is then accepted.
        List<Integer> ports = IntStream.concat(candidates().filter(ephemeral().negate()), candidates())
                .distinct()
                .filter(FreePorts::isFree)
                .limit(count)
                .boxed()
                .toList();
        if (ports.size() < count) {
            throw CommandException.failure("cannot find " + count + " free ports on 127.0.0.1. Is loopback up?");
        }
        return ports;
    }

    private static IntStream candidates() {
        return ThreadLocalRandom.current().ints(TRIES, MIN_PORT, PORT_LIMIT);
    }

    private static IntPredicate ephemeral() {
        try {
            int[] range = Arrays.stream(
                            Files.readAllLines(EPHEMERAL_RANGE).getFirst().split("\\s+", -1))
                    .mapToInt(Integer::parseInt)
                    .toArray();
            return port -> port >= range[0] && port <= range[1];
        } catch (IOException e) {
            return port -> port >= 32_768; // Linux's default
        }
    }

    @SuppressWarnings("AddressSelection") // A literal has one address.
    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress("127.0.0.1", port));
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
