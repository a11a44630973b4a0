package dev.collectives.internal.cluster.hazelcast;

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
 * Tells an embedded member which others are running.
 *
 * <p>Given a plain list, Hazelcast spends seconds on an election when members start together, stalls on a port where
 * something else listens, and waits five seconds for each dead address before it merges a split cluster. So it is told
 * only of members that answer. And members that start together take turns: before it answers anyone, each waits for
 * those with lower addresses whose ports are open. The first finds nobody and founds the cluster at once; the rest find
 * it. Should two found one all the same, Hazelcast keeps asking for members, and merges the two.
 */
final class MemberFinder implements DiscoveryService, LifecycleListener, MembershipListener {
    /** For a running member to answer. */
    private static final Duration ANSWER = Duration.ofMillis(250);

    /** For a member that has opened its port to finish starting. */
    private static final Duration TURN = Duration.ofSeconds(3);

    /** After this many searches for another cluster, only one in this many is made. */
    private static final int SPARSE_SEARCH = 5;

    /** The same for a cluster that could hold the world. With spares, another as large may exist beside it. */
    private static final int RARE_SEARCH = 10;

    private static final Comparator<InetSocketAddress> ORDER = Comparator.comparing(
                    (InetSocketAddress address) -> address.getAddress().getAddress(), Arrays::compareUnsigned)
            .thenComparingInt(InetSocketAddress::getPort);

    private final Neighbourhood neighbourhood;
    private final int worldSize;
    private final Set<InetSocketAddress> members = ConcurrentHashMap.newKeySet();
    private final AtomicInteger searches = new AtomicInteger();
    private volatile @Nullable InetSocketAddress self;
    private volatile @Nullable List<InetSocketAddress> foundAtStart;

    MemberFinder(Neighbourhood neighbourhood, int worldSize) {
        this.neighbourhood = neighbourhood;
        this.worldSize = worldSize;
    }

    /** Called once the member has its port. */
    DiscoveryService bind(DiscoveryServiceSettings settings) {
        int port = settings.getDiscoveryNode().getPrivateAddress().getPort();
        InetSocketAddress own = new InetSocketAddress(neighbourhood.ownAddress(), port);
        self = own;
        add(own);
        return this;
    }

    /** {@code STARTING} comes just before the member begins to answer. */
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

    /** Asked once in order to join, and then every second on the oldest member, in search of a cluster to merge with. */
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
        neighbourhood.met(member);
    }

    private List<InetSocketAddress> takeTurn(InetSocketAddress own) throws InterruptedException {
        long began = System.nanoTime();
        List<InetSocketAddress> found = knock(other -> ORDER.compare(other, own) < 0 ? TURN : ANSWER);
        if (found.isEmpty() && System.nanoTime() - began > 2 * ANSWER.toNanos()) {
            // While this member waited in vain, a later one may have lost patience and gone ahead.
            found = knock(_ -> ANSWER);
        }
        // Nobody would find a cluster that was founded at an address which is not listed.
        while (found.isEmpty() && !neighbourhood.addresses().contains(own)) {
            Thread.sleep(ANSWER);
            found = knock(_ -> TURN);
        }
        return found;
    }

    private List<InetSocketAddress> searchForOtherClusters() {
        // Clusters split when members start together or lose one another, so later searches need not keep a waiting
        // process busy.
        int search = searches.incrementAndGet();
        int oneIn = members.size() >= worldSize ? RARE_SEARCH : SPARSE_SEARCH;
        if (search > SPARSE_SEARCH && search % oneIn != 0) {
            return List.of();
        }
        try {
            return knock(_ -> ANSWER.multipliedBy(4));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of();
        }
    }

    private List<InetSocketAddress> knock(Function<InetSocketAddress, Duration> patience) throws InterruptedException {
        List<InetSocketAddress> strangers = neighbourhood.addresses().stream()
                .filter(address -> !members.contains(address))
                .toList();
        return Knock.at(strangers, neighbourhood.ownAddress(), patience).entrySet().stream()
                .filter(door -> door.getValue() == Knock.Response.MEMBER)
                .map(Map.Entry::getKey)
                .toList();
    }
}
