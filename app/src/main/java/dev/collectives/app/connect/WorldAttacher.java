package dev.collectives.app.connect;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveException;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.console.ConsoleClient;
import dev.collectives.app.console.ConsoleServer;
import dev.collectives.app.process.FreePorts;
import dev.collectives.autoconfigure.CollectivesProperties.Cluster;
import dev.collectives.internal.config.HostPort;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.member.MemberSettings;
import dev.collectives.internal.hazelcast.rendezvous.MembershipReader;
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
final class WorldAttacher {
    private static final Duration ATTACH_TIMEOUT = Duration.ofSeconds(30);

    private WorldAttacher() {}

    static ConsoleClient attach(String members, Environment environment) throws InterruptedException {
        Cluster defaults = new Cluster();
        List<InetSocketAddress> seeds = Stream.of(members.split(",", -1))
                .map(entry -> address(entry, defaults.getPort()))
                .toList();
        Secret secret = ConsoleClient.secret(environment.getProperty("collectives.cluster.secret"));
        JoinSettings join = new JoinSettings(
                environment
                        .getProperty("collectives.cluster.name", defaults.getName())
                        .strip(),
                1,
                null,
                ATTACH_TIMEOUT,
                secret,
                JoinSettings.DEFAULT.failureTimeout(),
                JoinSettings.DEFAULT.recordBytes());
        try {
            MemberSettings reader =
                    new MemberSettings(addressTowards(seeds), FreePorts.pick(1).getFirst(), seeds);
            List<InetSocketAddress> nodes = MembershipReader.readMembers(join, reader).stream()
                    .filter(node -> node.services().containsKey(ConsoleServer.SERVICE))
                    .map(node -> new InetSocketAddress(
                            InetAddress.ofLiteral(node.liveness().host()),
                            requireNonNull(node.services().get(ConsoleServer.SERVICE))))
                    .toList();
            if (nodes.isEmpty()) {
                throw CommandException.failure(
                        "the world at " + members + " has no process that ./collectives node has started");
            }
            return new ConsoleClient(nodes, secret, () -> {});
        } catch (CollectiveException | IOException e) {
            throw CommandException.failure("cannot attach to " + members + ": " + e.getMessage());
        }
    }

    private static InetSocketAddress address(String entry, int defaultPort) {
        return HostPort.parse(entry, defaultPort)
                .orElseThrow(() -> CommandException.wrongUsage(
                        "--members needs host:port entries with commas between them, not '" + entry + "'"));
    }

    /**
     * Returns the local address that reaches the seeds. Connecting a datagram socket looks up the route and sends
     * nothing.
     */
    private static InetAddress addressTowards(List<InetSocketAddress> seeds) throws IOException {
        InetSocketAddress known = seeds.stream()
                .map(seed -> new InetSocketAddress(seed.getHostString(), seed.getPort()))
                .filter(seed -> !seed.isUnresolved())
                .findFirst()
                .orElseThrow(() -> new UnknownHostException("no such host"));
        try (DatagramSocket route = new DatagramSocket()) {
            route.connect(known);
            return route.getLocalAddress();
        }
    }
}
