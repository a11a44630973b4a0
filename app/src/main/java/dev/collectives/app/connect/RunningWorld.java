package dev.collectives.app.connect;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveException;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.console.Console;
import dev.collectives.app.console.ConsoleServer;
import dev.collectives.app.process.FreePorts;
import dev.collectives.autoconfigure.CollectivesProperties.Cluster;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.member.MemberSettings;
import dev.collectives.internal.hazelcast.rendezvous.Onlooker;
import dev.collectives.internal.wire.Secret;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.core.env.Environment;

/** Finds the consoles of the nodes at the addresses that {@code --members} gives. */
final class RunningWorld {
    private static final Duration TO_ATTACH = Duration.ofSeconds(30);

    private RunningWorld() {}

    static Console attach(String members, Environment environment) throws InterruptedException {
        Cluster usual = new Cluster();
        List<InetSocketAddress> doors = Stream.of(members.split(",", -1))
                .map(entry -> address(entry, usual.getPort()))
                .toList();
        Secret secret = Console.secret(environment.getProperty("collectives.cluster.secret"));
        JoinSettings join = new JoinSettings(
                environment
                        .getProperty("collectives.cluster.name", usual.getName())
                        .strip(),
                1,
                null,
                TO_ATTACH,
                secret,
                JoinSettings.DEFAULT_FAILURE_TIMEOUT,
                JoinSettings.DEFAULT_RECORD_BYTES);
        try {
            MemberSettings onlooker =
                    new MemberSettings(addressTowards(doors), FreePorts.pick(1).getFirst(), doors);
            List<InetSocketAddress> nodes = Onlooker.look(join, onlooker).stream()
                    .filter(node -> node.services().containsKey(ConsoleServer.SERVICE))
                    .map(node -> new InetSocketAddress(
                            InetAddress.ofLiteral(node.beacon().host()),
                            requireNonNull(node.services().get(ConsoleServer.SERVICE))))
                    .toList();
            if (nodes.isEmpty()) {
                throw CommandException.failure(
                        "the world at " + members + " has no process that ./collectives node has started");
            }
            return new Console(nodes, secret, () -> {});
        } catch (CollectiveException | IOException e) {
            throw CommandException.failure("cannot attach to " + members + ": " + e.getMessage());
        }
    }

    private static InetSocketAddress address(String entry, int usualPort) {
        return MemberSettings.parse(entry, usualPort)
                .orElseThrow(() -> CommandException.wrongUsage(
                        "--members needs host:port entries with commas between them, not '" + entry + "'"));
    }

    /**
     * Returns the local address that reaches the seeds. Connecting a datagram socket looks up the route and sends
     * nothing.
     */
    private static InetAddress addressTowards(List<InetSocketAddress> doors) throws IOException {
        InetSocketAddress known = doors.stream()
                .map(door -> new InetSocketAddress(door.getHostString(), door.getPort()))
                .filter(door -> !door.isUnresolved())
                .findFirst()
                .orElseThrow(() -> new UnknownHostException("no such host"));
        try (DatagramSocket route = new DatagramSocket()) {
            route.connect(known);
            return route.getLocalAddress();
        }
    }
}
