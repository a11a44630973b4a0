package dev.collectives.autoconfigure;

import dev.collectives.internal.config.Property;
import dev.collectives.internal.config.PropertyValues;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/** The {@code collectives.*} properties. */
@ConfigurationProperties(CollectivesProperties.PREFIX)
public final class CollectivesProperties {
    static final String PREFIX = Property.PREFIX;

    private static final PropertyValues DEFAULTS = new PropertyValues();

    /** Whether to configure a CollectiveTemplate. */
    private boolean enabled = DEFAULTS.flag(Property.ENABLED);

    /** Deadline of a call, counted from when its turn comes. */
    private Duration timeout = DEFAULTS.duration(Property.TIMEOUT);

    /** Algorithms to force wherever they apply, by operation, as name or name:radix. Others are chosen by cost. */
    private final Map<String, String> algorithm = new LinkedHashMap<>();

    /** Named groups, each a CollectiveTemplate bean of its name. One with no split-by and no color is a duplicate of the world. */
    private final Map<String, String> groups = new LinkedHashMap<>();

    /** Cost profile that the tune command has written. If unset, built-in costs are used. */
    private @Nullable Path profile;

    /** Link that reaches every rank: ucx, or socket, which needs no native code. If unset, ucx on Linux without TLS, and otherwise socket. */
    private @Nullable String link;

    private final Cluster cluster = new Cluster();

    private final SharedMemory sharedMemory = new SharedMemory();

    private final Ucx ucx = new Ucx();

    private final Limits limits = new Limits();
    private final Rcache rcache = new Rcache();
    private final Topology topology = new Topology();
    private final Wait wait = new Wait();
    private final Elastic elastic = new Elastic();
    private final Tls tls = new Tls();

    public boolean isEnabled() {
        return enabled;
    }

    public void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    public Duration getTimeout() {
        return timeout;
    }

    public void setTimeout(Duration timeout) {
        this.timeout = timeout;
    }

    public Map<String, String> getAlgorithm() {
        return algorithm;
    }

    public Map<String, String> getGroups() {
        return groups;
    }

    public @Nullable Path getProfile() {
        return profile;
    }

    public void setProfile(@Nullable Path profile) {
        this.profile = profile;
    }

    public @Nullable String getLink() {
        return link;
    }

    public void setLink(@Nullable String link) {
        this.link = link;
    }

    public Tls getTls() {
        return tls;
    }

    public Rcache getRcache() {
        return rcache;
    }

    public Topology getTopology() {
        return topology;
    }

    public Wait getWait() {
        return wait;
    }

    public Elastic getElastic() {
        return elastic;
    }

    public Cluster getCluster() {
        return cluster;
    }

    public SharedMemory getSharedMemory() {
        return sharedMemory;
    }

    public Limits getLimits() {
        return limits;
    }

    public Ucx getUcx() {
        return ucx;
    }

    /** Who is in the world, and how they find each other. */
    public static final class Cluster {

        /** Number of ranks in the world, 1 if unset. Required where members are listed or the application has a HazelcastInstance. */
        private @Nullable Integer size;

        /** Name of the job. Jobs with different names never mix. */
        private String name = DEFAULTS.text(Property.NAME);

        /** Rank of this process, from 0. If unset, it gets a free one. */
        private @Nullable Integer rank;

        /** Whether to take what is not set from the variables of Slurm, Open MPI or PMI, or the rank from a pod's name. */
        private boolean detect;

        /** Host and port at which rank 0 listens until the world has formed. If set, the ranks meet there and not in Hazelcast. */
        private @Nullable String coordinator;

        /** Addresses of the embedded Hazelcast members, as host:port. If empty, ranks find each other on this host. */
        private List<String> members = new ArrayList<>();

        /** Which Hazelcast the ranks meet in. */
        private HazelcastMode hazelcast =
                HazelcastMode.valueOf(DEFAULTS.text(Property.HAZELCAST).toUpperCase(Locale.ROOT));

        /** Address on which the embedded member listens. UCX's TCP lanes use its interface. */
        private @Nullable String bindAddress;

        /** Port on which the embedded member listens. If it is taken, the next free one is used. */
        private int port = DEFAULTS.integer(Property.PORT);

        /** How long to wait for all ranks to come, or for replacements. */
        private Duration joinTimeout = DEFAULTS.duration(Property.JOIN_TIMEOUT);

        /** Fewest ranks with which a recovery goes on once the join timeout has passed. If unset, all. */
        private @Nullable Integer minSize;

        /** Most ranks to which the world grows by taking in spares. If unset, its size. */
        private @Nullable Integer maxSize;

        /** Silence after which a rank counts as lost. */
        private Duration failureTimeout = DEFAULTS.duration(Property.FAILURE_TIMEOUT);

        /** Long random text that every rank knows. Only processes that know it are admitted. */
        private @Nullable String secret;

        public @Nullable Integer getSize() {
            return size;
        }

        public void setSize(@Nullable Integer size) {
            this.size = size;
        }

        public String getName() {
            return name;
        }

        public void setName(String name) {
            this.name = name;
        }

        public @Nullable Integer getRank() {
            return rank;
        }

        public void setRank(@Nullable Integer rank) {
            this.rank = rank;
        }

        public boolean isDetect() {
            return detect;
        }

        public void setDetect(boolean detect) {
            this.detect = detect;
        }

        public @Nullable String getCoordinator() {
            return coordinator;
        }

        public void setCoordinator(@Nullable String coordinator) {
            this.coordinator = coordinator;
        }

        public List<String> getMembers() {
            return members;
        }

        public void setMembers(List<String> members) {
            this.members = members;
        }

        public HazelcastMode getHazelcast() {
            return hazelcast;
        }

        public void setHazelcast(HazelcastMode hazelcast) {
            this.hazelcast = hazelcast;
        }

        public String getBindAddress() {
            return bindAddress != null ? bindAddress : DEFAULTS.text(Property.BIND_ADDRESS);
        }

        /** Returns null unless the address was set, since a coordinator then determines it. */
        @Nullable
        String givenBindAddress() {
            return bindAddress;
        }

        public void setBindAddress(String bindAddress) {
            this.bindAddress = bindAddress;
        }

        public int getPort() {
            return port;
        }

        public void setPort(int port) {
            this.port = port;
        }

        public @Nullable Integer getMinSize() {
            return minSize;
        }

        public void setMinSize(@Nullable Integer minSize) {
            this.minSize = minSize;
        }

        public @Nullable Integer getMaxSize() {
            return maxSize;
        }

        public void setMaxSize(@Nullable Integer maxSize) {
            this.maxSize = maxSize;
        }

        public Duration getFailureTimeout() {
            return failureTimeout;
        }

        public void setFailureTimeout(Duration failureTimeout) {
            this.failureTimeout = failureTimeout;
        }

        public @Nullable String getSecret() {
            return secret;
        }

        public void setSecret(@Nullable String secret) {
            this.secret = secret;
        }

        public Duration getJoinTimeout() {
            return joinTimeout;
        }

        public void setJoinTimeout(Duration joinTimeout) {
            this.joinTimeout = joinTimeout;
        }
    }

    /** Which Hazelcast the ranks meet in. */
    public enum HazelcastMode {
        /** The application's own member or client if it has one, and otherwise an embedded member. */
        AUTO,
        /** Always an embedded member. */
        EMBEDDED
    }

    /** How ranks connect to each other. */
    public enum ConnectMode {
        /** By the addresses of their UCX workers. */
        ADDRESS,
        /** By the IP address and port of a UCX listener. */
        SOCKET
    }

    /** Bounds on what a mistake can make a rank hold. */
    public static final class Limits {
        /** Largest record by which a process makes itself known to the others. */
        private DataSize recordSize = DataSize.ofBytes(DEFAULTS.bytes(Property.RECORD_SIZE));

        /** Largest encoding of one object, or of one committed state. */
        private DataSize objectSize = DataSize.ofBytes(DEFAULTS.bytes(Property.OBJECT_SIZE));

        /** Most calls of one group that may wait for their turn, and most messages that may be pending. */
        private int queuedCalls = DEFAULTS.integer(Property.QUEUED_CALLS);

        /** Most jobs that may wait on the rank where they were submitted. */
        private int queuedJobs = DEFAULTS.integer(Property.QUEUED_JOBS);

        /** Shared memory that a rank sets aside for the channels of all its groups. Only the pages in use take memory. */
        private DataSize sharedMemory = DataSize.ofBytes(DEFAULTS.bytes(Property.SHARED_MEMORY_SIZE));

        public DataSize getSharedMemory() {
            return sharedMemory;
        }

        public void setSharedMemory(DataSize sharedMemory) {
            this.sharedMemory = sharedMemory;
        }

        public DataSize getRecordSize() {
            return recordSize;
        }

        public void setRecordSize(DataSize recordSize) {
            this.recordSize = recordSize;
        }

        public DataSize getObjectSize() {
            return objectSize;
        }

        public void setObjectSize(DataSize objectSize) {
            this.objectSize = objectSize;
        }

        public int getQueuedJobs() {
            return queuedJobs;
        }

        public void setQueuedJobs(int queuedJobs) {
            this.queuedJobs = queuedJobs;
        }

        public int getQueuedCalls() {
            return queuedCalls;
        }

        public void setQueuedCalls(int queuedCalls) {
            this.queuedCalls = queuedCalls;
        }
    }

    /** The cache of other ranks' shared buffers that this one has attached. */
    public static final class Rcache {
        /** Most buffers that stay attached. */
        private int maxCount = DEFAULTS.integer(Property.RCACHE_MAX_COUNT);

        /** Most bytes that stay attached. They take address space, and no more memory. */
        private DataSize maxSize = DataSize.ofBytes(DEFAULTS.bytes(Property.RCACHE_MAX_SIZE));

        public int getMaxCount() {
            return maxCount;
        }

        public void setMaxCount(int maxCount) {
            this.maxCount = maxCount;
        }

        public DataSize getMaxSize() {
            return maxSize;
        }

        public void setMaxSize(DataSize maxSize) {
            this.maxSize = maxSize;
        }
    }

    /** Where this process runs. */
    public static final class Topology {
        /** Identity of this host: ranks that give the same count as one host. If unset, those that can share memory do. */
        private @Nullable String host;

        public @Nullable String getHost() {
            return host;
        }

        public void setHost(@Nullable String host) {
            this.host = host;
        }
    }

    /** The link between ranks on one host. */
    public static final class SharedMemory {

        /** Whether ranks on one host use shared memory. If false, everything goes through UCX. */
        private boolean enabled = DEFAULTS.flag(Property.SHARED_MEMORY);

        public boolean isEnabled() {
            return enabled;
        }

        public void setEnabled(boolean enabled) {
            this.enabled = enabled;
        }
    }

    /** The library that moves the data. */
    public static final class Ucx {

        /** Prefix of the UCX to load. If unset, the bundled one is loaded, or else the system's. */
        private @Nullable Path home;

        /** Folder under which native libraries are unpacked, and from which they run. If unset, java.io.tmpdir. */
        private @Nullable Path unpackDir;

        /** Transports that UCX may use, as in UCX_TLS. Naming only tcp also turns shared memory off. */
        private List<String> transports = new ArrayList<>();

        /** Network devices that UCX may use, as in UCX_NET_DEVICES. If empty, the interface that Hazelcast uses. */
        private List<String> netDevices = new ArrayList<>();

        /** How ranks connect to each other. It must be the same on all. */
        private ConnectMode connect =
                ConnectMode.valueOf(DEFAULTS.text(Property.UCX_CONNECT).toUpperCase(Locale.ROOT));

        /** TCP ports on which UCX may listen, such as 7000-7100. If unset, any. */
        private @Nullable String portRange;

        /** Most network devices that one transfer uses, as in UCX_MAX_RNDV_RAILS. If unset, all that are named. */
        private @Nullable Integer rails;

        /** The same for eager transfers and for all over TCP, as in UCX_MAX_EAGER_RAILS. If unset, as many as rails. */
        private @Nullable Integer eagerRails;

        /** Whether to ask RDMA devices to match tags in hardware. The lanes show whether UCX then does so. */
        private boolean tagOffload = DEFAULTS.flag(Property.UCX_TAG_OFFLOAD);

        /** Other UCX settings, by their names without UCX_. */
        private final Map<String, String> config = new LinkedHashMap<>();

        public @Nullable Path getHome() {
            return home;
        }

        public void setHome(@Nullable Path home) {
            this.home = home;
        }

        public @Nullable Path getUnpackDir() {
            return unpackDir;
        }

        public void setUnpackDir(@Nullable Path unpackDir) {
            this.unpackDir = unpackDir;
        }

        public List<String> getTransports() {
            return transports;
        }

        public void setTransports(List<String> transports) {
            this.transports = transports;
        }

        public boolean isTagOffload() {
            return tagOffload;
        }

        public void setTagOffload(boolean tagOffload) {
            this.tagOffload = tagOffload;
        }

        public List<String> getNetDevices() {
            return netDevices;
        }

        public void setNetDevices(List<String> netDevices) {
            this.netDevices = netDevices;
        }

        public ConnectMode getConnect() {
            return connect;
        }

        public void setConnect(ConnectMode connect) {
            this.connect = connect;
        }

        public @Nullable String getPortRange() {
            return portRange;
        }

        public void setPortRange(@Nullable String portRange) {
            this.portRange = portRange;
        }

        public @Nullable Integer getRails() {
            return rails;
        }

        public void setRails(@Nullable Integer rails) {
            this.rails = rails;
        }

        public @Nullable Integer getEagerRails() {
            return eagerRails;
        }

        public void setEagerRails(@Nullable Integer eagerRails) {
            this.eagerRails = eagerRails;
        }

        public Map<String, String> getConfig() {
            return config;
        }
    }

    /** How a call waits for other ranks. */
    public static final class Wait {

        /** How long a waiting call keeps its core before it sleeps. If unset, 20ms, or 2ms where ranks outnumber cores or under a CPU quota. */
        private @Nullable Duration spin;

        public @Nullable Duration getSpin() {
            return spin;
        }

        public void setSpin(@Nullable Duration spin) {
            this.spin = spin;
        }
    }

    /** Where and how often ElasticRunner saves commits. */
    public static final class Elastic {

        /** Folder for checkpoints. A run that finds one there resumes from it. If unset, state is held only in memory. */
        private @Nullable String directory;

        /** Least time between saves. With 0, every commit is saved before it returns. */
        private Duration saveInterval = DEFAULTS.duration(Property.SAVE_INTERVAL);

        public @Nullable String getDirectory() {
            return directory;
        }

        public void setDirectory(@Nullable String directory) {
            this.directory = directory;
        }

        public Duration getSaveInterval() {
            return saveInterval;
        }

        public void setSaveInterval(Duration saveInterval) {
            this.saveInterval = saveInterval;
        }
    }

    /** Encryption of the ranks' connections. */
    public static final class Tls {

        /** Name of an SSL bundle with this rank's key and the trusted authority. It selects the socket link with mutual TLS 1.3. */
        private @Nullable String bundle;

        public @Nullable String getBundle() {
            return bundle;
        }

        public void setBundle(@Nullable String bundle) {
            this.bundle = bundle;
        }
    }
}
