package dev.collectives.autoconfigure;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.ClusterEvent;
import dev.collectives.ObjectCodec;
import dev.collectives.autoconfigure.CollectivesProperties.Cluster;
import dev.collectives.autoconfigure.CollectivesProperties.HazelcastMode;
import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.bootstrap.StaticRendezvous;
import dev.collectives.internal.config.InvalidPropertyException;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.config.Settings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.hazelcast.member.MemberSettings;
import dev.collectives.internal.hazelcast.rendezvous.HazelcastDiscovery;
import dev.collectives.internal.ssl.BundleTls;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.topology.NetworkInterfaces;
import dev.collectives.internal.world.AdvertisedServices;
import dev.collectives.plan.Planner;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;

/** Decides how the ranks meet: not at all, at a coordinator, in an embedded member, or in the application's own Hazelcast. */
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
        Settings settings = new Settings(
                PropertyMapping.values(properties),
                BundleTls.of(properties.getTls().getBundle(), beans));
        if (!instances.isEmpty()) {
            settings.requireSize("the application has a HazelcastInstance");
        }
        settings.requireSizeIfOthersAreNamed();
        JoinSettings join = settings.joinDespiteBadValues().with(ticker());
        Optional<InetSocketAddress> coordinator = settings.coordinator();
        if (settings.maxSize() > 1 && coordinator.isPresent()) {
            settings.requireNoGrowth();
            StaticRendezvous rendezvous = StaticRendezvous.at(coordinator.get(), join);
            return rendezvous.startOrTellOthers(() -> ManagedWorld.joining(
                    worldSettings(settings, rendezvous.bindAddress(settings)), services, rendezvous));
        }
        MemberSettings member = MemberSettings.of(settings);
        if (settings.maxSize() == 1) {
            return ManagedWorld.alone(worldSettings(settings, member.address()), services);
        }
        if (instances.isEmpty() || cluster.getHazelcast() == HazelcastMode.EMBEDDED) {
            return joining(settings, member.address(), HazelcastDiscovery.embedded(join, member));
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
        return joining(settings, address.orElse(member.address()), HazelcastDiscovery.using(own, join));
    }

    /** Empty for a client that is not connected, and for a member whose public address is not this host's. */
    static Optional<InetAddress> addressOf(HazelcastInstance hazelcast) {
        return hazelcast.getLocalEndpoint().getSocketAddress() instanceof InetSocketAddress local
                ? Optional.of(local.getAddress())
                        .filter(address -> NetworkInterfaces.nameOf(address).isPresent())
                : Optional.empty();
    }

    private ManagedWorld joining(Settings settings, InetAddress address, Discovery discovery) {
        return ManagedWorld.joining(worldSettings(settings, address), services, discovery);
    }

    private WorldSettings worldSettings(Settings settings, InetAddress address) {
        List<Planner> planners = beans.getBeanProvider(Planner.class).stream().toList();
        return settings.world(address, planners, codec, events).with(ticker());
    }

    /** Returns the system's clock, unless a test has defined a fake one as a bean. */
    private Ticker ticker() {
        return beans.getBeanProvider(Ticker.class).getIfAvailable(() -> Ticker.SYSTEM);
    }
}
