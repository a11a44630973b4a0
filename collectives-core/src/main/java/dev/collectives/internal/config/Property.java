package dev.collectives.internal.config;

/**
 * The {@code collectives.*} properties, each with its default. An empty default means that the property is unset.
 * docs/configuration.md describes them.
 */
public enum Property {
    ENABLED("enabled", "true"),
    TIMEOUT("timeout", "5m"),
    PROFILE("profile", ""),
    LINK("link", ""),
    TLS_BUNDLE("tls.bundle", ""),
    SIZE("cluster.size", ""),
    NAME("cluster.name", "collectives"),
    RANK("cluster.rank", ""),
    DETECT("cluster.detect", "false"),
    COORDINATOR("cluster.coordinator", ""),
    MEMBERS("cluster.members", ""),
    HAZELCAST("cluster.hazelcast", "auto"),
    BIND_ADDRESS("cluster.bind-address", "127.0.0.1"),
    PORT("cluster.port", "5701"),
    JOIN_TIMEOUT("cluster.join-timeout", "2m"),
    MIN_SIZE("cluster.min-size", ""),
    MAX_SIZE("cluster.max-size", ""),
    FAILURE_TIMEOUT("cluster.failure-timeout", "20s"),
    SECRET("cluster.secret", ""),
    ELASTIC_DIRECTORY("elastic.directory", ""),
    SAVE_INTERVAL("elastic.save-interval", "10s"),
    SHARED_MEMORY("shared-memory.enabled", "true"),
    UCX_HOME("ucx.home", ""),
    UCX_UNPACK_DIR("ucx.unpack-dir", ""),
    UCX_TRANSPORTS("ucx.transports", ""),
    UCX_NET_DEVICES("ucx.net-devices", ""),
    UCX_CONNECT("ucx.connect", "address"),
    UCX_PORT_RANGE("ucx.port-range", ""),
    UCX_RAILS("ucx.rails", ""),
    UCX_EAGER_RAILS("ucx.eager-rails", ""),
    UCX_TAG_OFFLOAD("ucx.tag-offload", "false"),
    RECORD_SIZE("limits.record-size", "64KB"),
    OBJECT_SIZE("limits.object-size", "1GB"),
    QUEUED_CALLS("limits.queued-calls", "100000"),
    QUEUED_JOBS("limits.queued-jobs", "10000"),
    SHARED_MEMORY_SIZE("limits.shared-memory", "128MB"),
    RCACHE_MAX_COUNT("rcache.max-count", "1024"),
    RCACHE_MAX_SIZE("rcache.max-size", "64GB"),
    HOST("topology.host", ""),
    WAIT_SPIN("wait.spin", "");

    public static final String PREFIX = "collectives";

    /** The properties that are maps, whose keys the user chooses. */
    public enum Section {
        ALGORITHM("algorithm"),
        GROUPS("groups"),
        UCX_CONFIG("ucx.config");

        private final String key;

        Section(String key) {
            this.key = key;
        }

        /** Returns the name without the prefix. */
        public String key() {
            return key;
        }
    }

    private final String key;
    private final String defaultText;

    Property(String key, String defaultText) {
        this.key = key;
        this.defaultText = defaultText;
    }

    /** Returns the name without the prefix. */
    public String key() {
        return key;
    }

    public String defaultText() {
        return defaultText;
    }
}
