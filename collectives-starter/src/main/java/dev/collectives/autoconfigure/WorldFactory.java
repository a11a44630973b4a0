package dev.collectives.autoconfigure;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.ClusterEvent;
import dev.collectives.ObjectCodec;
import dev.collectives.autoconfigure.CollectivesProperties.Cluster;
import dev.collectives.autoconfigure.CollectivesProperties.HazelcastMode;
import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.config.InvalidPropertyException;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.config.Property;
import dev.collectives.internal.config.PropertyValues;
import dev.collectives.internal.config.Settings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.hazelcast.member.MemberSettings;
import dev.collectives.internal.hazelcast.rendezvous.HazelcastDiscovery;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.topology.NetworkInterfaces;
import dev.collectives.internal.world.AdvertisedServices;
import dev.collectives.plan.Planner;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;

/** Decides how the ranks meet: not at all, in an embedded member, or in the application's own Hazelcast. */
record WorldFactory(
        CollectivesProperties properties,
        ObjectCodec codec,
        Consumer<ClusterEvent> events,
        AdvertisedServices services,
        ListableBeanFactory beans) {
    private static final Logger log = LoggerFactory.getLogger(WorldFactory.class);

    ManagedWorld create() {
        Cluster cluster = properties.getCluster();
        List<String> instances =
                List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, HazelcastInstance.class));
        PropertyValues values = PropertyMapping.values(properties);
        requireSize(values, !instances.isEmpty());
        JoinSettings join = new Settings(values).join().with(ticker());
        MemberSettings member = MemberSettings.of(values);
        if (join.size() == 1) {
            return ManagedWorld.alone(settings(member.address()), services);
        }
        if (instances.isEmpty() || cluster.getHazelcast() == HazelcastMode.EMBEDDED) {
            return joining(join, member.address(), HazelcastDiscovery.embedded(join, member));
        }
        HazelcastInstance own = beans.getBeanProvider(HazelcastInstance.class).getIfUnique();
        if (own == null) {
            throw new InvalidPropertyException(
                    "The ranks could meet in any of the HazelcastInstance beans %s.".formatted(instances),
                    "Mark one @Primary, or set collectives.cluster.hazelcast to embedded.");
        }
        Optional<InetAddress> address = addressOf(own);
        if (address.isEmpty() && properties.getUcx().getNetDevices().isEmpty()) {
            log.warn(
                    "Cannot tell which interface Hazelcast uses, so UCX takes that of {}. Set collectives.cluster.bind-address to"
                            + " choose another.",
                    member.address().getHostAddress());
        }
        return joining(join, address.orElse(member.address()), HazelcastDiscovery.using(own, join));
    }

    /** Empty for a client that is not connected, and for a member whose public address is not this host's. */
    static Optional<InetAddress> addressOf(HazelcastInstance hazelcast) {
        return hazelcast.getLocalEndpoint().getSocketAddress() instanceof InetSocketAddress local
                ? Optional.of(local.getAddress())
                        .filter(address -> NetworkInterfaces.nameOf(address).isPresent())
                : Optional.empty();
    }

    private ManagedWorld joining(JoinSettings join, InetAddress address, Discovery discovery) {
        List<String> exposed = Stream.concat(
                        Stream.of(address)
                                .filter(own -> !own.isLoopbackAddress())
                                .map(InetAddress::getHostAddress),
                        properties.getUcx().getNetDevices().stream()
                                .filter(device -> !device.strip().equals("lo")))
                .toList();
        if (!exposed.isEmpty() && !join.secret().isSet()) {
            log.warn(
                    "This rank listens on {} with no collectives.cluster.secret, so any process that reaches it can join the world",
                    String.join(" and ", exposed));
        }
        return ManagedWorld.joining(settings(address), services, discovery);
    }

    private WorldSettings settings(InetAddress address) {
        List<Planner> planners = beans.getBeanProvider(Planner.class).stream().toList();
        return new Settings(PropertyMapping.values(properties))
                .world(address, planners, codec, events)
                .with(ticker());
    }

    /** Returns the system's clock, unless a test has defined a fake one as a bean. */
    private Ticker ticker() {
        return beans.getBeanProvider(Ticker.class).getIfAvailable(() -> Ticker.SYSTEM);
    }

    private static void requireSize(PropertyValues values, boolean applicationHasHazelcast) {
        if (values.isDefault(Property.SIZE)
                && (applicationHasHazelcast || !values.list(Property.MEMBERS).isEmpty())) {
            throw new InvalidPropertyException(
                    "collectives.cluster.size is not set, though %s. Each process would reduce alone."
                            .formatted(
                                    applicationHasHazelcast
                                            ? "the application has a HazelcastInstance"
                                            : "collectives.cluster.members is"),
                    "Set collectives.cluster.size to the number of ranks, or to 1 to run alone.");
        }
    }
}
