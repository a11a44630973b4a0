package dev.collectives.internal.hazelcast.member;

import com.hazelcast.config.Config;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.JavaSerializationFilterConfig;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.ListenerConfig;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.SerializationConfig;
import com.hazelcast.config.ServerSocketEndpointConfig;
import dev.collectives.internal.config.JoinSettings;
import java.net.InetAddress;
import java.time.Duration;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Configures an embedded member so that it accepts only other members, uses few resources and starts quickly. */
final class MemberConfig {
    private static final Logger log = LoggerFactory.getLogger(MemberConfig.class);
    private static final String INSTANCE_PREFIX = "collectives-";

    static final String THREAD_PREFIX = "hz." + INSTANCE_PREFIX;

    /** A shorter timeout would drop a member after a few late heartbeats. */
    private static final int MIN_HEARTBEAT_TIMEOUT_SECONDS = 4;

    /**
     * A member sends this many join requests, one a second, and then calls an election. It needs several, because a replacement's first request is lost while the cluster still knows the
     * previous member at that address.
     */
    private static final int JOIN_REQUESTS = 4;

    private MemberConfig() {}

    static Config of(JoinSettings join, MemberSettings member, MemberDiscoveryService discoveryService) {
        Config config = new Config(INSTANCE_PREFIX + UUID.randomUUID()).setClusterName(join.name());
        // With only a member endpoint, clients are refused, and the 500 classes that would serve them stay unloaded.
        config.getAdvancedNetworkConfig()
                .setEnabled(true)
                .setMemberEndpointConfig(new ServerSocketEndpointConfig()
                        .setPort(member.port())
                        .setPortCount(member.lastPort(join.size()) - member.port() + 1));
        config.setProperty("hazelcast.local.localAddress", member.address().getHostAddress())
                .setProperty("hazelcast.discovery.enabled", "true")
                .setProperty("hazelcast.shutdownhook.enabled", "false")
                .setProperty("hazelcast.logging.type", MemberLogBridge.TYPE)
                .addListenerConfig(new ListenerConfig(new MemberLogBridge()))
                .addListenerConfig(new ListenerConfig(discoveryService))
                .addListenerConfig(new ListenerConfig(new ElectionTimeout()));
        config.getAdvancedNetworkConfig()
                .getJoin()
                .getDiscoveryConfig()
                .setDiscoveryServiceProvider(discoveryService::bind);
        restrictAccess(config);
        restrictDeserialization(config.getSerializationConfig(), member.address());
        minimizeFootprint(config);
        shortenDelays(config);
        configureFailureDetection(config, join.failureTimeout());
        return config;
    }

    /** By default Hazelcast listens everywhere, multicasts, asks cloud metadata services and phones home. */
    private static void restrictAccess(Config config) {
        JoinConfig join = config.getAdvancedNetworkConfig().getJoin();
        join.getAutoDetectionConfig().setEnabled(false);
        join.getMulticastConfig().setEnabled(false);
        config.setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.socket.server.bind.any", "false")
                .setProperty("hazelcast.socket.client.bind.any", "false");
    }

    private static void restrictDeserialization(SerializationConfig serialization, InetAddress address) {
        JavaSerializationFilterConfig filter = new JavaSerializationFilterConfig()
                .setDefaultsDisabled(true)
                .setWhitelist(new DeserializationAllowList());
        serialization.setJavaSerializationFilterConfig(filter);
        try {
            serialization.getCompactSerializationConfig().setZeroConfigFilter(filter);
        } catch (NoSuchMethodError e) {
            // The application's Spring Boot parent chooses Hazelcast's version, and older ones have no such filter.
            log.atLevel(address.isLoopbackAddress() ? Level.DEBUG : Level.WARN)
                    .log(
                            "This version of Hazelcast cannot restrict Compact deserialization, so whoever reaches {} can make this process"
                                    + " instantiate any class. Set hazelcast.version to 5.7.0 or later",
                            address.getHostAddress());
        }
    }

    private static void minimizeFootprint(Config config) {
        config.getJetConfig().setEnabled(false);
        config.getMetricsConfig().setEnabled(false);
        config.setProperty("hazelcast.partition.count", "1")
                .setProperty("hazelcast.operation.thread.count", "1")
                .setProperty("hazelcast.operation.generic.thread.count", "2")
                .setProperty("hazelcast.operation.response.thread.count", "0")
                .setProperty("hazelcast.io.thread.count", "1")
                .setProperty("hazelcast.event.thread.count", "1")
                .setProperty("hazelcast.health.monitoring.level", "OFF")
                .setProperty("hazelcast.slow.operation.detector.enabled", "false");

        // A synchronous backup would hold up a call for seconds when its member has just left. Binary values
        // would have their size estimated, which starts JMX.
        config.addMapConfig(new MapConfig("default")
                .setInMemoryFormat(InMemoryFormat.OBJECT)
                .setBackupCount(0)
                .setAsyncBackupCount(1)
                .setStatisticsEnabled(false));
    }

    private static void shortenDelays(Config config) {
        config.getAdvancedNetworkConfig().getJoin().getTcpIpConfig().setConnectionTimeoutSeconds(JOIN_REQUESTS);
        config.setProperty("hazelcast.wait.seconds.before.join", "0")
                .setProperty("hazelcast.connect.all.wait.seconds", "0")
                .setProperty("hazelcast.invocation.retry.pause.millis", "50")
                .setProperty("hazelcast.operation.call.timeout.millis", "10000")
                .setProperty("hazelcast.merge.first.run.delay.seconds", "1")
                .setProperty("hazelcast.merge.next.run.delay.seconds", "1");
    }

    /**
     * Drops a silent member after the failure timeout. It may own the only partition, and then blocks the store until
     * it is dropped.
     */
    private static void configureFailureDetection(Config config, Duration failureTimeout) {
        String seconds = String.valueOf(Math.clamp(
                Math.ceilDiv(failureTimeout.toMillis(), 1000), MIN_HEARTBEAT_TIMEOUT_SECONDS, Integer.MAX_VALUE));
        config.setProperty("hazelcast.heartbeat.interval.seconds", "1")
                .setProperty("hazelcast.max.no.heartbeat.seconds", seconds)
                .setProperty("hazelcast.mastership.claim.timeout.seconds", seconds);
    }
}
