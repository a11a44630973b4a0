package dev.collectives.internal.tooling.starter;

import static java.util.Objects.requireNonNull;

import dev.collectives.autoconfigure.CollectivesProperties;
import dev.collectives.internal.config.HostPort;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.member.MemberSettings;
import dev.collectives.internal.hazelcast.rendezvous.MembershipReader;
import dev.collectives.internal.tooling.SealedConnection;
import dev.collectives.internal.topology.HostLookup;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the nodes of a running world that offer a service, without becoming one of its ranks. */
public final class NodeFinder {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final List<InetSocketAddress> seeds;
    private final JoinSettings join;

    /**
     * Takes the values of {@code collectives.cluster.members}, {@code .name} and {@code .secret}. Null means the default.
     *
     * @throws IllegalArgumentException if an entry of {@code members} is malformed. The message follows the option's name
     */
    public NodeFinder(String members, @Nullable String name, @Nullable String secret) {
        int defaultPort = new CollectivesProperties.Cluster().getPort();
        seeds = Stream.of(members.split(",", -1))
                .map(entry -> HostPort.parse(entry, defaultPort)
                        .orElseThrow(() -> new IllegalArgumentException(
                                "needs host:port entries with commas between them, not '" + entry + "'")))
                .toList();
        join = new JoinSettings(
                name == null ? JoinSettings.DEFAULT.name() : name.strip(),
                1,
                null,
                TIMEOUT,
                SealedConnection.parseSecret(secret),
                JoinSettings.DEFAULT.failureTimeout(),
                JoinSettings.DEFAULT.recordBytes());
    }

    /**
     * Returns where the nodes serve a {@link dev.collectives.internal.tooling.ServicePort} of this name, ranks first.
     *
     * @param localPort a free port, on which this process joins the world's Hazelcast for a moment
     * @throws dev.collectives.CollectiveException if the world cannot be read, with the reason and the fix
     */
    public List<InetSocketAddress> find(String service, int localPort) throws IOException, InterruptedException {
        return MembershipReader.readMembers(join, new MemberSettings(addressTowards(seeds), localPort, seeds)).stream()
                .filter(node -> node.services().containsKey(service))
                .map(node -> new InetSocketAddress(
                        InetAddress.ofLiteral(node.liveness().host()),
                        requireNonNull(node.services().get(service))))
                .toList();
    }

    /**
     * Returns the local address that reaches the seeds. Connecting a datagram socket looks up the route and sends
     * nothing.
     */
    private static InetAddress addressTowards(List<InetSocketAddress> seeds) throws IOException {
        InetSocketAddress known = seeds.stream()
                .flatMap(seed -> HostLookup.addressesIfKnown(seed.getHostString()).stream()
                        .map(host -> new InetSocketAddress(host, seed.getPort())))
                .findFirst()
                .orElseThrow(() -> new UnknownHostException("no such host"));
        try (DatagramSocket route = new DatagramSocket()) {
            route.connect(known);
            return route.getLocalAddress();
        }
    }
}
