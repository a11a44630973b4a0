package dev.collectives.autoconfigure;

import dev.collectives.autoconfigure.CollectivesProperties.Cluster;
import dev.collectives.autoconfigure.CollectivesProperties.Limits;
import dev.collectives.autoconfigure.CollectivesProperties.Ucx;
import dev.collectives.internal.config.LauncherVariables;
import dev.collectives.internal.config.Property;
import dev.collectives.internal.config.Property.Section;
import dev.collectives.internal.config.PropertyValues;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Hands what Spring has bound to the core, which holds the defaults and the checks. */
final class PropertyMapping {
    private PropertyMapping() {}

    static PropertyValues values(CollectivesProperties properties) {
        Cluster cluster = properties.getCluster();
        Ucx ucx = properties.getUcx();
        Limits limits = properties.getLimits();
        PropertyValues values = new PropertyValues()
                .set(Property.ENABLED, properties.isEnabled())
                .set(Property.TIMEOUT, properties.getTimeout())
                .set(Property.PROFILE, properties.getProfile())
                .set(Property.LINK, properties.getLink())
                .set(Property.TLS_BUNDLE, properties.getTls().getBundle())
                .set(Property.SIZE, cluster.getSize())
                .set(Property.NAME, cluster.getName())
                .set(Property.RANK, cluster.getRank())
                .set(Property.DETECT, cluster.isDetect())
                .set(Property.COORDINATOR, cluster.getCoordinator())
                .set(Property.MEMBERS, String.join(",", cluster.getMembers()))
                .set(Property.HAZELCAST, cluster.getHazelcast())
                .set(Property.BIND_ADDRESS, cluster.givenBindAddress())
                .set(Property.PORT, cluster.getPort())
                .set(Property.JOIN_TIMEOUT, cluster.getJoinTimeout())
                .set(Property.MIN_SIZE, cluster.getMinSize())
                .set(Property.MAX_SIZE, cluster.getMaxSize())
                .set(Property.FAILURE_TIMEOUT, cluster.getFailureTimeout())
                .set(Property.SECRET, cluster.getSecret())
                .set(Property.ELASTIC_DIRECTORY, properties.getElastic().getDirectory())
                .set(Property.SAVE_INTERVAL, properties.getElastic().getSaveInterval())
                .set(Property.SHARED_MEMORY, properties.getSharedMemory().isEnabled())
                .set(Property.UCX_HOME, ucx.getHome())
                .set(Property.UCX_UNPACK_DIR, ucx.getUnpackDir())
                .set(Property.UCX_TRANSPORTS, String.join(",", ucx.getTransports()))
                .set(Property.UCX_NET_DEVICES, String.join(",", ucx.getNetDevices()))
                .set(Property.UCX_CONNECT, ucx.getConnect())
                .set(Property.UCX_PORT_RANGE, ucx.getPortRange())
                .set(Property.UCX_RAILS, ucx.getRails())
                .set(Property.UCX_EAGER_RAILS, ucx.getEagerRails())
                .set(Property.RECORD_SIZE, limits.getRecordSize())
                .set(Property.OBJECT_SIZE, limits.getObjectSize())
                .set(Property.QUEUED_CALLS, limits.getQueuedCalls())
                .set(Property.QUEUED_JOBS, limits.getQueuedJobs())
                .set(Property.SHARED_MEMORY_SIZE, limits.getSharedMemory())
                .set(Property.RCACHE_MAX_COUNT, properties.getRcache().getMaxCount())
                .set(Property.RCACHE_MAX_SIZE, properties.getRcache().getMaxSize())
                .set(Property.HOST, properties.getTopology().getHost())
                .set(Property.WAIT_SPIN, properties.getWait().getSpin());
        set(values, Section.ALGORITHM, properties.getAlgorithm());
        set(values, Section.GROUPS, properties.getGroups());
        set(values, Section.UCX_CONFIG, ucx.getConfig());
        return values;
    }

    /** Writes what a launcher's variables say into the bean, so that the application and Actuator see it too. */
    static void detect(CollectivesProperties properties, Function<String, @Nullable String> variables) {
        Cluster cluster = properties.getCluster();
        if (cluster.isDetect()) {
            PropertyValues values = values(properties);
            new LauncherVariables(variables).complete(values);
            cluster.setRank(values.integerOrNull(Property.RANK));
            cluster.setSize(values.integerOrNull(Property.SIZE));
            cluster.setMembers(new ArrayList<>(values.list(Property.MEMBERS)));
            if (!values.isDefault(Property.NAME)) {
                cluster.setName(values.text(Property.NAME));
            }
            if (!values.isDefault(Property.BIND_ADDRESS)) {
                cluster.setBindAddress(values.text(Property.BIND_ADDRESS));
            }
        }
    }

    /** Spring binds the source of highest precedence first, but here the last one set wins. */
    private static void set(PropertyValues values, Section section, Map<String, String> entries) {
        new LinkedHashMap<>(entries).reversed().forEach((key, value) -> values.set(section, key, value));
    }
}
