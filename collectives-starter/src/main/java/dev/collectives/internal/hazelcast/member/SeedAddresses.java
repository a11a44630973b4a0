package dev.collectives.internal.hazelcast.member;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.topology.HostLookup;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists the addresses at which other members may listen, and remembers at which of them a member was seen. */
final class SeedAddresses {
    private static final Duration LAST_LOOKUPS = Duration.ofMillis(250);

    private final MemberSettings settings;
    private final int lastPort;
    /** Holds only the latest, because each replacement of a rank may come from a new address. */
    @GuardedBy("this")
    private final SequencedSet<InetSocketAddress> contacted = new LinkedHashSet<>();

    private final int maxContacted;
    private final Map<InetSocketAddress, List<InetSocketAddress>> resolved = new ConcurrentHashMap<>();

    SeedAddresses(MemberSettings settings, int worldSize) {
        this.settings = settings;
        lastPort = settings.lastPort(worldSize);
        maxContacted = 2 * Math.max(worldSize, settings.members().size()) + MemberSettings.SPARE_PORTS;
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

    synchronized void contacted(InetSocketAddress member) {
        contacted.addLast(member);
        if (contacted.size() > maxContacted) {
            contacted.removeFirst();
        }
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

    /** The join's time is up, so a name whose lookup is slow counts with its latest addresses. */
    String describe() {
        if (settings.members().isEmpty()) {
            return "With no collectives.cluster.members, only %s was searched, on ports %d to %d."
                    .formatted(ownAddress().getHostAddress(), settings.port(), lastPort);
        }
        Deadline deadline = Deadline.after(LAST_LOOKUPS, Ticker.SYSTEM);
        settings.members().stream().takeWhile(_ -> !deadline.hasPassed()).forEach(member -> lookUp(member, deadline));
        String silent = settings.members().stream()
                .filter(member -> lastResolved(member).stream().noneMatch(this::wasContacted))
                .map(member -> text(member) + (lastResolved(member).isEmpty() ? " (unknown host)" : ""))
                .collect(joining(", "));
        return silent.isEmpty()
                ? "Every address in collectives.cluster.members has answered."
                : "Nobody came from %s.".formatted(silent);
    }

    private synchronized boolean wasContacted(InetSocketAddress address) {
        return contacted.contains(address);
    }

    private boolean isReachable(InetSocketAddress address) {
        return !ownAddress().isLoopbackAddress() || address.getAddress().isLoopbackAddress();
    }

    private Stream<InetSocketAddress> resolve(InetSocketAddress member) {
        lookUp(member, Deadline.after(Timeouts.HOST_LOOKUP, Ticker.SYSTEM));
        return lastResolved(member).stream();
    }

    private void lookUp(InetSocketAddress member, Deadline deadline) {
        try {
            resolved.put(
                    member,
                    HostLookup.addresses(member.getHostString(), deadline).stream()
                            .map(address -> new InetSocketAddress(address, member.getPort()))
                            .toList());
        } catch (UnknownHostException e) {
            resolved.remove(member);
        } catch (InterruptedIOException e) {
            // The latest addresses are the best that is known.
        }
    }

    private List<InetSocketAddress> lastResolved(InetSocketAddress member) {
        return resolved.getOrDefault(member, List.of());
    }

    private static String text(InetSocketAddress member) {
        return member.getHostString() + ":" + member.getPort();
    }
}
