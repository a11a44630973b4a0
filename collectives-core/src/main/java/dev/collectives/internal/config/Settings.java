package dev.collectives.internal.config;

import static dev.collectives.internal.config.Property.BIND_ADDRESS;
import static dev.collectives.internal.config.Property.COORDINATOR;
import static dev.collectives.internal.config.Property.FAILURE_TIMEOUT;
import static dev.collectives.internal.config.Property.HOST;
import static dev.collectives.internal.config.Property.JOIN_TIMEOUT;
import static dev.collectives.internal.config.Property.MAX_SIZE;
import static dev.collectives.internal.config.Property.MIN_SIZE;
import static dev.collectives.internal.config.Property.NAME;
import static dev.collectives.internal.config.Property.OBJECT_SIZE;
import static dev.collectives.internal.config.Property.PROFILE;
import static dev.collectives.internal.config.Property.QUEUED_CALLS;
import static dev.collectives.internal.config.Property.QUEUED_JOBS;
import static dev.collectives.internal.config.Property.RANK;
import static dev.collectives.internal.config.Property.RCACHE_MAX_COUNT;
import static dev.collectives.internal.config.Property.RCACHE_MAX_SIZE;
import static dev.collectives.internal.config.Property.RECORD_SIZE;
import static dev.collectives.internal.config.Property.SECRET;
import static dev.collectives.internal.config.Property.SHARED_MEMORY;
import static dev.collectives.internal.config.Property.SHARED_MEMORY_SIZE;
import static dev.collectives.internal.config.Property.SIZE;
import static dev.collectives.internal.config.Property.TIMEOUT;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.ClusterEvent;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.ObjectCodec;
import dev.collectives.internal.config.Property.Section;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.net.Tls;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.topology.HostLookup;
import dev.collectives.internal.topology.NetworkInterfaces;
import dev.collectives.internal.transport.AttachmentCache;
import dev.collectives.internal.wire.Secret;
import dev.collectives.plan.Planner;
import dev.collectives.ucx.Platform;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks the properties, and turns them into each layer's settings. Every method throws {@link InvalidPropertyException}. */
public final class Settings {
    /** Deadlines are kept in nanoseconds, which last for 292 years. */
    private static final Duration MAX_TIMEOUT = Duration.ofDays(36_500);

    public static final Settings DEFAULT = new Settings(new PropertyValues());

    private final PropertyValues values;
    private final @Nullable Tls tls;

    public Settings(PropertyValues values) {
        this(values, null);
    }

    /** {@code tls} is what {@code collectives.tls.bundle} names, or what the user has given in its place. */
    public Settings(PropertyValues values, @Nullable Tls tls) {
        this.values = values.copy();
        this.tls = tls;
    }

    public JoinSettings join() {
        int size = size();
        int maxSize = maxSize();
        Integer rank = values.integerOrNull(RANK);
        values.check(
                RANK,
                rank == null || (rank >= 0 && rank < maxSize),
                "a number from 0 to %d, since collectives.cluster.%s is %d"
                        .formatted(maxSize - 1, maxSize > size ? "max-size" : "size", maxSize));
        return new JoinSettings(
                nonBlank(NAME, "a name for this job"),
                size,
                rank,
                timeout(JOIN_TIMEOUT),
                secret(),
                failureTimeout(),
                arrayBytes(RECORD_SIZE),
                Ticker.SYSTEM,
                tls());
    }

    /**
     * Returns the join settings with the default in place of each bad value, so that a rank can still reach the others
     * and tell them what {@link #world} throws. A bad rank or size is refused here, since no default can stand in.
     */
    public JoinSettings joinDespiteBadValues() {
        PropertyValues usable = values.copy();
        for (Property property : List.of(NAME, JOIN_TIMEOUT, SECRET, FAILURE_TIMEOUT, RECORD_SIZE)) {
            try {
                new Settings(new PropertyValues().set(property, values.given(property))).join();
            } catch (InvalidPropertyException e) {
                usable.set(property, null);
            }
        }
        return new Settings(usable, tls).join();
    }

    /** Refuses settings that tell where other ranks are but not how many, since each process would reduce alone. */
    public void requireSizeIfOthersAreNamed() {
        for (Property property : List.of(Property.MEMBERS, COORDINATOR)) {
            if (!values.list(property).isEmpty()) {
                requireSize("collectives." + property.key() + " is");
            }
        }
    }

    /** Refuses a missing size. {@code evidence} says what suggests that there are other ranks. */
    public void requireSize(String evidence) {
        if (values.isDefault(SIZE)) {
            throw new InvalidPropertyException(
                    "collectives.cluster.size is not set, though %s. Each process would reduce alone."
                            .formatted(evidence),
                    "Set collectives.cluster.size to the number of ranks, or to 1 to run alone.");
        }
    }

    /** Returns the coordinator's unresolved address, if one is set. */
    public Optional<InetSocketAddress> coordinator() {
        return Optional.of(values.text(COORDINATOR))
                .filter(text -> !text.isEmpty())
                .map(text -> HostPort.parse(text, 0)
                        .orElseThrow(() ->
                                values.refusal(COORDINATOR, "the host of rank 0 and a port, such as node1:29500")));
    }

    public InetAddress bindAddress() {
        return bindAddress(Deadline.after(joinDespiteBadValues().timeout(), Ticker.SYSTEM));
    }

    /** Throws {@link CollectiveTimeoutException} if the address is a name whose lookup outlasts the deadline. */
    public InetAddress bindAddress(Deadline deadline) {
        try {
            if (!"".equals(values.given(BIND_ADDRESS))) {
                InetAddress address = HostLookup.addresses(values.text(BIND_ADDRESS), deadline)
                        .getFirst();
                if (NetworkInterfaces.nameOf(address).isPresent()) {
                    return address;
                }
            }
        } catch (UnknownHostException e) {
            // An unknown name gets the same message as an address of another host.
        } catch (InterruptedIOException e) {
            throw new CollectiveTimeoutException(
                    e.getMessage()
                            + ". Check the name server, or set collectives.cluster.bind-address to an IP address.",
                    List.of());
        }
        throw values.refusal(BIND_ADDRESS, "one of this host's addresses: " + NetworkInterfaces.describe());
    }

    public boolean hasBindAddress() {
        return values.given(BIND_ADDRESS) != null;
    }

    public int port() {
        int port = values.integer(Property.PORT);
        values.check(Property.PORT, HostPort.isPort(port), "a port from 1 to " + HostPort.MAX_PORT);
        return port;
    }

    /** Returns the unresolved addresses of the embedded Hazelcast members. */
    public List<InetSocketAddress> members() {
        int port = port();
        return values.list(Property.MEMBERS).stream()
                .map(text -> HostPort.parse(text, port)
                        .orElseThrow(() -> InvalidPropertyException.of(
                                Property.MEMBERS.key(),
                                text,
                                "host:port entries with commas between them, such as a:5701,b:5701")))
                .toList();
    }

    /** Returns the settings of a world whose rank listens on the given address of this host. */
    public WorldSettings world(
            InetAddress address, List<Planner> planners, ObjectCodec codec, Consumer<ClusterEvent> events) {
        checkDiscovery();
        LinkSettings link = link();
        return new WorldSettings(
                timeouts(),
                Ticker.SYSTEM,
                link,
                values.flag(SHARED_MEMORY),
                UcxProperties.settings(values, NetworkInterfaces.nameOf(address).orElseThrow(), link),
                Algorithms.catalog(planners, values.entries(Section.ALGORITHM)),
                codec,
                NamedGroups.of(values.entries(Section.GROUPS)),
                Tuning.DEFAULT,
                membership(address, events),
                limits(),
                selection(),
                elastic());
    }

    public LinkSettings link() {
        return LinkSettings.of(values, tls());
    }

    /** Returns whether the link is UCX. It is false where {@link #link} throws. */
    public boolean usesUcx() {
        return tls == null
                && Platform.RUNS_UCX
                && (!values.isSet(Property.LINK) || values.text(Property.LINK).equalsIgnoreCase("ucx"));
    }

    /** A name that is blank, or that nothing has resolved, must not leave the connections in the clear. */
    private @Nullable Tls tls() {
        String bundle = nonBlank(Property.TLS_BUNDLE, "the name of an SSL bundle, or remove it");
        if (tls == null && !bundle.isEmpty()) {
            throw new InvalidPropertyException(
                    "collectives.tls.bundle names the SSL bundle '%s', which only collectives-starter can find."
                            .formatted(bundle),
                    "Pass an SSLContext to the builder's tls method, or use the starter's beans.");
        }
        return tls;
    }

    public Timeouts timeouts() {
        return new Timeouts(timeout(TIMEOUT), timeout(JOIN_TIMEOUT), failureTimeout(), spin());
    }

    private @Nullable Duration spin() {
        if (!values.isSet(Property.WAIT_SPIN)) {
            return null;
        }
        return timeOrZero(Property.WAIT_SPIN, "20ms");
    }

    /** Returns the most ranks that the world may have. */
    public int maxSize() {
        int maxSize = requireNonNullElse(values.integerOrNull(MAX_SIZE), size());
        values.check(MAX_SIZE, maxSize >= size(), "collectives.cluster.size, which is %d, or more".formatted(size()));
        return maxSize;
    }

    public boolean grows() {
        return maxSize() > size();
    }

    /** Refuses growth where the ranks meet in a way that no process can find later. */
    public void requireNoGrowth() {
        if (grows()) {
            throw new InvalidPropertyException(
                    "collectives.cluster.max-size is %d, but only a world that meets in Hazelcast can grow."
                            .formatted(maxSize()),
                    "Use collectives-starter without collectives.cluster.coordinator, or remove collectives.cluster.max-size.");
        }
    }

    ElasticSettings elastic() {
        nonBlank(Property.ELASTIC_DIRECTORY, "a folder for checkpoints, or remove it");
        return new ElasticSettings(
                grows() ? maxSize() : null,
                values.pathOrNull(Property.ELASTIC_DIRECTORY),
                timeOrZero(Property.SAVE_INTERVAL, "10s"));
    }

    MembershipSettings membership(InetAddress address, Consumer<ClusterEvent> events) {
        Integer minSize = values.integerOrNull(MIN_SIZE);
        values.check(
                MIN_SIZE,
                minSize == null || (minSize >= 1 && minSize <= size()),
                "a number from 1 to collectives.cluster.size, which is " + size());
        UcxProperties.PortRange ports = UcxProperties.portRange(values);
        return new MembershipSettings(secret(), minSize, address, ports.first(), ports.last(), events);
    }

    Limits limits() {
        long sharedMemory = values.bytes(SHARED_MEMORY_SIZE);
        values.check(SHARED_MEMORY_SIZE, sharedMemory >= 8 << 20 && sharedMemory <= 1 << 30, "a size from 8MB to 1GB");
        return new Limits(arrayBytes(OBJECT_SIZE), atLeast(1, QUEUED_CALLS), atLeast(1, QUEUED_JOBS), sharedMemory);
    }

    SelectionSettings selection() {
        long maxBytes = values.bytes(RCACHE_MAX_SIZE);
        values.check(RCACHE_MAX_SIZE, maxBytes >= 0, "a size of 0 or more, such as 8GB");
        String host = nonBlank(HOST, "a name for this host, or remove it");
        return new SelectionSettings(
                profile(),
                host.isEmpty() ? null : host,
                new AttachmentCache.Limits(atLeast(0, RCACHE_MAX_COUNT), maxBytes));
    }

    /** A bad value is refused even where the ranks meet in a way that does not use it. */
    private void checkDiscovery() {
        join();
        members();
        coordinator();
        values.flag(Property.ENABLED);
        String mode = values.text(Property.HAZELCAST);
        values.check(
                Property.HAZELCAST,
                mode.equalsIgnoreCase("auto") || mode.equalsIgnoreCase("embedded"),
                "auto or embedded");
    }

    private int size() {
        int size = requireNonNullElse(values.integerOrNull(SIZE), 1);
        values.check(SIZE, size >= 1, "the number of ranks, 1 or more");
        return size;
    }

    private Profile profile() {
        Path file = values.pathOrNull(PROFILE);
        if (file == null) {
            return Profile.BUILT_IN;
        }
        JsonSupport json = JsonSupport.find()
                .orElseThrow(() -> new InvalidPropertyException(
                        "The profile %s is JSON, which collectives-core alone cannot read.".formatted(file),
                        "Add collectives-starter to the class path, or remove collectives.profile."));
        try {
            return json.readProfile(file);
        } catch (IllegalArgumentException e) {
            throw new InvalidPropertyException(
                    "The profile %s is refused: %s.".formatted(file, e.getMessage()),
                    "Write one with this release's ./collectives tune, or remove collectives.profile.");
        }
    }

    /** A blank secret is most likely a variable that was not filled in, which must not open the world to all. */
    private Secret secret() {
        String text = nonBlank(SECRET, "a long random text, or remove it");
        return text.isEmpty() ? Secret.NONE : Secret.of(text);
    }

    private Duration failureTimeout() {
        values.check(
                FAILURE_TIMEOUT,
                values.duration(FAILURE_TIMEOUT).toSeconds() >= 1,
                "1s or more, and longer than any pause of a healthy rank");
        return timeout(FAILURE_TIMEOUT);
    }

    private Duration timeout(Property property) {
        Duration value = values.duration(property);
        values.check(
                property,
                value.isPositive() && value.compareTo(MAX_TIMEOUT) <= 0,
                "a time above zero and within 100 years, such as 30s or 5m");
        return value;
    }

    private Duration timeOrZero(Property property, String example) {
        Duration value = values.duration(property);
        values.check(
                property,
                !value.isNegative() && value.compareTo(MAX_TIMEOUT) <= 0,
                "a time from 0 to 100 years, such as " + example);
        return value;
    }

    /** Returns a size that a byte array can have. */
    private int arrayBytes(Property property) {
        long bytes = values.bytes(property);
        values.check(
                property, bytes >= 1 && bytes <= Integer.MAX_VALUE, "a size above zero and below 2GB, such as 64MB");
        return (int) bytes;
    }

    private int atLeast(int min, Property property) {
        int value = values.integer(property);
        values.check(property, value >= min, "a number of %d or more".formatted(min));
        return value;
    }

    private String nonBlank(Property property, String expected) {
        values.check(property, !"".equals(values.given(property)), expected);
        return values.text(property);
    }
}
