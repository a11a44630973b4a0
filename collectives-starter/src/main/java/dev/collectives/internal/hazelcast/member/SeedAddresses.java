package dev.collectives.internal.hazelcast.member;

import static java.util.stream.Collectors.joining;

import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.topology.HostLookup;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists the addresses at which other members may listen, and remembers at which of them a member was seen. */
final class SeedAddresses {
    private final MemberSettings settings;
    private final int lastPort;
    private final Set<InetSocketAddress> contacted = ConcurrentHashMap.newKeySet();
    private final Map<InetSocketAddress, List<InetSocketAddress>> resolved = new ConcurrentHashMap<>();

    SeedAddresses(MemberSettings settings, int worldSize) {
        this.settings = settings;
        lastPort = settings.lastPort(worldSize);
    }

    /** Resolves the names on every call, because a pod's name exists only once the pod does. */
    List<InetSocketAddress> addresses() {
        if (settings.members().isEmpty()) {
            return IntStream.rangeClosed(settings.port(), lastPort)
                    .mapToObj(port -> new InetSocketAddress(settings.address(), port))
                    .toList();
        }
        return settings.members().stream()
                .flatMap(this::resolve)
                .filter(this::isReachable)
                .distinct()
                .toList();
    }

    InetAddress ownAddress() {
        return settings.address();
    }

    /** Returns whether the member is on this host, where no partition can cut it off. */
    boolean isOnThisHost(InetSocketAddress member) {
        return resolve(member)
                .allMatch(address -> address.getAddress().isLoopbackAddress()
                        || address.getAddress().equals(ownAddress()));
    }

    void contacted(InetSocketAddress member) {
        contacted.add(member);
    }

    /**
     * Throws if this process is bound to loopback and a seed is not. Each host would otherwise wait alone until the
     * timeout.
     */
    void requireReachable() {
        for (InetSocketAddress member : settings.members()) {
            List<InetSocketAddress> addresses = resolve(member).toList();
            if (!addresses.isEmpty() && addresses.stream().noneMatch(this::isReachable)) {
                throw new JoinFailure(
                                "The member %s is beyond loopback, but this process is bound to %s."
                                        .formatted(text(member), ownAddress().getHostAddress()),
                                "Set collectives.cluster.bind-address to this host's address on the members' network.")
                        .toException(List.of(), null);
            }
        }
    }

    /** Uses the latest lookups and makes none, because the join's time is up. */
    String describe() {
        if (settings.members().isEmpty()) {
            return "With no collectives.cluster.members, only %s was searched, on ports %d to %d."
                    .formatted(ownAddress().getHostAddress(), settings.port(), lastPort);
        }
        String silent = settings.members().stream()
                .filter(member -> lastResolved(member).stream().noneMatch(contacted::contains))
                .map(member -> text(member) + (lastResolved(member).isEmpty() ? " (unknown host)" : ""))
                .collect(joining(", "));
        return silent.isEmpty()
                ? "Every address in collectives.cluster.members has answered."
                : "Nobody came from %s.".formatted(silent);
    }

    private boolean isReachable(InetSocketAddress address) {
        return !ownAddress().isLoopbackAddress() || address.getAddress().isLoopbackAddress();
    }

    private Stream<InetSocketAddress> resolve(InetSocketAddress member) {
        List<InetSocketAddress> addresses = HostLookup.addressesIfKnown(member.getHostString()).stream()
                .map(address -> new InetSocketAddress(address, member.getPort()))
                .toList();
        resolved.put(member, addresses);
        return addresses.stream();
    }

    private List<InetSocketAddress> lastResolved(InetSocketAddress member) {
        return resolved.getOrDefault(member, List.of());
    }

    private static String text(InetSocketAddress member) {
        return member.getHostString() + ":" + member.getPort();
    }
}
