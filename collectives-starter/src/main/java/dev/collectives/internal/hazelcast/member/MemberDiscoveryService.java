package dev.collectives.internal.hazelcast.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.cluster.Address;
import com.hazelcast.cluster.MembershipEvent;
import com.hazelcast.cluster.MembershipListener;
import com.hazelcast.core.LifecycleEvent;
import com.hazelcast.core.LifecycleEvent.LifecycleState;
import com.hazelcast.core.LifecycleListener;
import com.hazelcast.spi.discovery.DiscoveryNode;
import com.hazelcast.spi.discovery.SimpleDiscoveryNode;
import com.hazelcast.spi.discovery.integration.DiscoveryService;
import com.hazelcast.spi.discovery.integration.DiscoveryServiceSettings;
import dev.collectives.internal.time.Ticker;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tells an embedded member which other members are running.
 *
 * <p>Given a plain list, Hazelcast spends seconds on an election when members start together, stalls on a port where
 * something else listens, and waits five seconds for each dead address before it merges a split cluster. This service
 * therefore reports only members that answer a probe. Members that start together also take turns: before it answers
 * any probe, each waits for those that have a lower address and an open port. The first finds nobody and starts the
 * cluster at once, and the rest find it. If two clusters start all the same, Hazelcast keeps asking this service for
 * members, and merges the two.
 */
final class MemberDiscoveryService implements DiscoveryService, LifecycleListener, MembershipListener {
    /** How long a running member has to answer a probe. */
    private static final Duration PROBE_TIMEOUT = Duration.ofMillis(250);

    /** How long a member that has opened its port has to finish starting. */
    private static final Duration STARTUP_TIMEOUT = Duration.ofSeconds(3);

    /** After this many requests to search for another cluster, only one request in this many probes the seeds. */
    private static final int SEARCH_PERIOD = 5;

    /**
     * The period for a cluster that is large enough for the world. It still searches, since spares can fill a second
     * one.
     */
    private static final int FULL_CLUSTER_SEARCH_PERIOD = 10;

    private static final Comparator<InetSocketAddress> ADDRESS_ORDER = Comparator.comparing(
                    (InetSocketAddress address) -> address.getAddress().getAddress(), Arrays::compareUnsigned)
            .thenComparingInt(InetSocketAddress::getPort);

    private final SeedAddresses seeds;
    private final int worldSize;
    private final Ticker ticker;
    private final Set<InetSocketAddress> members = ConcurrentHashMap.newKeySet();
    private final AtomicInteger searches = new AtomicInteger();
    private volatile @Nullable InetSocketAddress self;
    private volatile @Nullable List<InetSocketAddress> foundAtStart;

    MemberDiscoveryService(SeedAddresses seeds, int worldSize, Ticker ticker) {
        this.seeds = seeds;
        this.worldSize = worldSize;
        this.ticker = ticker;
    }

    /** Hazelcast calls this once the member has bound its port. */
    DiscoveryService bind(DiscoveryServiceSettings settings) {
        int port = settings.getDiscoveryNode().getPrivateAddress().getPort();
        InetSocketAddress own = new InetSocketAddress(seeds.ownAddress(), port);
        self = own;
        add(own);
        return this;
    }

    /** Waits for this member's turn on {@code STARTING}, which comes just before the member begins to answer probes. */
    @Override
    public void stateChanged(LifecycleEvent event) {
        if (event.getState() == LifecycleState.STARTING) {
            try {
                foundAtStart = takeTurn(requireNonNull(self));
            } catch (InterruptedException e) {
                foundAtStart = List.of();
                Thread.currentThread().interrupt();
            }
        }
    }

    /**
     * Hazelcast calls this once to join, and then every second on the oldest member to find a cluster to merge with.
     */
    @Override
    public Iterable<DiscoveryNode> discoverNodes() {
        List<InetSocketAddress> found = foundAtStart;
        foundAtStart = null;
        return (found != null ? found : searchForOtherClusters())
                .stream()
                        .<DiscoveryNode>map(address -> new SimpleDiscoveryNode(new Address(address)))
                        .toList();
    }

    @Override
    public void memberAdded(MembershipEvent event) {
        add(event.getMember().getSocketAddress());
    }

    @Override
    public void memberRemoved(MembershipEvent event) {
        members.remove(event.getMember().getSocketAddress());
        searches.set(0);
    }

    @Override
    public Map<String, String> discoverLocalMetadata() {
        return Map.of();
    }

    @Override
    public void start() {}

    @Override
    public void destroy() {}

    private void add(InetSocketAddress member) {
        members.add(member);
        seeds.contacted(member);
    }

    private List<InetSocketAddress> takeTurn(InetSocketAddress own) throws InterruptedException {
        long began = ticker.nanos();
        List<InetSocketAddress> found =
                probeSeeds(other -> ADDRESS_ORDER.compare(other, own) < 0 ? STARTUP_TIMEOUT : PROBE_TIMEOUT);
        if (found.isEmpty() && ticker.nanos() - began > 2 * PROBE_TIMEOUT.toNanos()) {
            // During this long wait, a member with a higher address may have timed out and started a cluster.
            found = probeSeeds(_ -> PROBE_TIMEOUT);
        }
        // A member that is not a seed must not start a cluster, because nobody would find it.
        while (found.isEmpty() && !seeds.addresses().contains(own)) {
            Thread.sleep(PROBE_TIMEOUT);
            found = probeSeeds(_ -> STARTUP_TIMEOUT);
        }
        return found;
    }

    private List<InetSocketAddress> searchForOtherClusters() {
        // Clusters split when members start together or lose one another. Long after either, a rare search is enough,
        // and it keeps a waiting process idle.
        int search = searches.incrementAndGet();
        int oneIn = members.size() >= worldSize ? FULL_CLUSTER_SEARCH_PERIOD : SEARCH_PERIOD;
        if (search > SEARCH_PERIOD && search % oneIn != 0) {
            return List.of();
        }
        try {
            return probeSeeds(_ -> PROBE_TIMEOUT.multipliedBy(4));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of();
        }
    }

    private List<InetSocketAddress> probeSeeds(Function<InetSocketAddress, Duration> timeout)
            throws InterruptedException {
        List<InetSocketAddress> unknown = seeds.addresses().stream()
                .filter(address -> !members.contains(address))
                .toList();
        return MemberProbe.probe(unknown, seeds.ownAddress(), timeout).entrySet().stream()
                .filter(seed -> seed.getValue() == MemberProbe.ProbeResult.MEMBER)
                .map(Map.Entry::getKey)
                .toList();
    }
}
