package dev.collectives.autoconfigure;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.ObjectCodec;
import dev.collectives.autoconfigure.CollectivesProperties.Cluster;
import dev.collectives.autoconfigure.CollectivesProperties.HazelcastMode;
import dev.collectives.internal.cluster.hazelcast.HazelcastDiscovery;
import dev.collectives.internal.cluster.hazelcast.JoinSettings;
import dev.collectives.internal.cluster.hazelcast.MemberSettings;
import dev.collectives.internal.group.WorldSettings;
import dev.collectives.plan.Planner;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;

/** Decides how the ranks meet: not at all, in an embedded member, or in the application's own Hazelcast. */
final class WorldFactory {
    private static final Logger log = LoggerFactory.getLogger(WorldFactory.class);

    private WorldFactory() {}

    static ManagedWorld create(CollectivesProperties properties, ObjectCodec codec, ListableBeanFactory beans) {
        Cluster cluster = properties.getCluster();
        List<String> instances =
                List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, HazelcastInstance.class));
        JoinSettings join = Settings.join(cluster, !instances.isEmpty());
        MemberSettings member = Settings.member(cluster);
        String bindDevice = Interfaces.holding(member.address()).orElseThrow();
        List<Planner> planners = beans.getBeanProvider(Planner.class).stream().toList();
        Function<String, WorldSettings> settingsOn = device -> Settings.world(properties, device, planners, codec);
        if (join.size() == 1) {
            return ManagedWorld.alone(settingsOn.apply(bindDevice));
        }
        if (instances.isEmpty() || cluster.getHazelcast() == HazelcastMode.EMBEDDED) {
            return ManagedWorld.joining(settingsOn.apply(bindDevice), HazelcastDiscovery.embedded(join, member));
        }

        HazelcastInstance own = beans.getBeanProvider(HazelcastInstance.class).getIfUnique();
        if (own == null) {
            throw new InvalidPropertyException(
                    "The ranks could meet in any of the HazelcastInstance beans %s.".formatted(instances),
                    "Mark one @Primary, or set collectives.cluster.hazelcast to embedded.");
        }
        Optional<String> device = deviceOf(own);
        if (device.isEmpty() && properties.getUcx().getNetDevices().isEmpty()) {
            log.warn(
                    "Cannot tell which interface Hazelcast uses, so UCX takes {}. Set collectives.ucx.net-devices to"
                            + " choose another.",
                    bindDevice);
        }
        return ManagedWorld.joining(settingsOn.apply(device.orElse(bindDevice)), HazelcastDiscovery.through(own, join));
    }

    /** Empty for a client that is not connected, and for a member whose public address is not this host's. */
    static Optional<String> deviceOf(HazelcastInstance hazelcast) {
        return hazelcast.getLocalEndpoint().getSocketAddress() instanceof InetSocketAddress local
                ? Interfaces.holding(local.getAddress())
                : Optional.empty();
    }
}
