package dev.collectives.autoconfigure;

import static dev.collectives.internal.hazelcast.member.MemberSettings.MAX_PORT;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.ClusterEvent;
import dev.collectives.ObjectCodec;
import dev.collectives.autoconfigure.CollectivesProperties.Cluster;
import dev.collectives.autoconfigure.CollectivesProperties.Ucx;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.config.Limits;
import dev.collectives.internal.config.MembershipSettings;
import dev.collectives.internal.config.SelectionSettings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.hazelcast.member.MemberSettings;
import dev.collectives.internal.json.ProfileFile;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.topology.NetworkInterfaces;
import dev.collectives.internal.transport.AttachmentCache;
import dev.collectives.internal.wire.Secret;
import dev.collectives.plan.Planner;
import dev.collectives.ucx.UcxSettings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** Checks the properties and turns them into each layer's settings. Throws {@link InvalidPropertyException}. */
final class Settings {
    private static final Pattern PORT_RANGE = Pattern.compile("(?<first>\\d{1,5})(?: *- *(?<last>\\d{1,5}))?");

    /** Deadlines are kept in nanoseconds, which last for 292 years. */
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private static final int MOST_RAILS = 8;

    private record Ports(int first, int last) {
        static final Ports ANY = new Ports(0, 0);
    }

    private Settings() {}

    static JoinSettings join(CollectivesProperties properties, boolean applicationHasHazelcast) {
        Cluster cluster = properties.getCluster();
        if (cluster.getSize() == null
                && (applicationHasHazelcast || !entries(cluster.getMembers()).isEmpty())) {
            throw new InvalidPropertyException(
                    "collectives.cluster.size is not set, though %s. Each process would reduce alone."
                            .formatted(
                                    applicationHasHazelcast
                                            ? "the application has a HazelcastInstance"
                                            : "collectives.cluster.members is"),
                    "Set collectives.cluster.size to the number of ranks, or to 1 to run alone.");
        }
        int size = requireNonNullElse(cluster.getSize(), 1);
        Integer rank = cluster.getRank();
        check(size >= 1, "cluster.size", size, "the number of ranks, 1 or more");
        check(
                rank == null || (rank >= 0 && rank < size),
                "cluster.rank",
                rank,
                "a number from 0 to %d, since collectives.cluster.size is %d".formatted(size - 1, size));
        check(!cluster.getName().isBlank(), "cluster.name", cluster.getName(), "a name for this job");
        return new JoinSettings(
                cluster.getName().strip(),
                size,
                rank,
                deadline("cluster.join-timeout", cluster.getJoinTimeout()),
                secret(cluster.getSecret()),
                failureTimeout(cluster.getFailureTimeout()),
                bytes("limits.record-size", properties.getLimits().getRecordSize()));
    }

    static MembershipSettings membership(
            CollectivesProperties properties, JoinSettings join, InetAddress address, Consumer<ClusterEvent> events) {
        Integer minSize = properties.getCluster().getMinSize();
        check(
                minSize == null || (minSize >= 1 && minSize <= join.size()),
                "cluster.min-size",
                minSize,
                "a number from 1 to collectives.cluster.size, which is " + join.size());
        Ports ports = ports(properties.getUcx());
        return new MembershipSettings(
                join.secret(),
                join.failureTimeout(),
                join.timeout(),
                minSize,
                address,
                ports.first,
                ports.last,
                events);
    }

    static Limits limits(CollectivesProperties properties) {
        int queuedJobs = properties.getLimits().getQueuedJobs();
        check(queuedJobs >= 1, "limits.queued-jobs", queuedJobs, "a number of 1 or more");
        int queuedCalls = properties.getLimits().getQueuedCalls();
        check(queuedCalls >= 1, "limits.queued-calls", queuedCalls, "a number of 1 or more");
        return new Limits(bytes("limits.object-size", properties.getLimits().getObjectSize()), queuedCalls, queuedJobs);
    }

    static SelectionSettings selection(CollectivesProperties properties) {
        CollectivesProperties.Rcache cache = properties.getRcache();
        check(cache.getMaxCount() >= 0, "rcache.max-count", cache.getMaxCount(), "a number of 0 or more");
        check(
                !cache.getMaxSize().isNegative(),
                "rcache.max-size",
                cache.getMaxSize(),
                "a size of 0 or more, such as 8GB");
        String host = properties.getTopology().getHost();
        check(host == null || !host.isBlank(), "topology.host", host, "a name for this host, or remove it");
        return new SelectionSettings(
                profile(properties.getProfile()),
                host == null ? null : host.strip(),
                new AttachmentCache.Limits(
                        cache.getMaxCount(), cache.getMaxSize().toBytes()));
    }

    private static Profile profile(@Nullable Path file) {
        try {
            return file == null ? Profile.BUILT_IN : ProfileFile.read(file);
        } catch (IllegalArgumentException e) {
            throw new InvalidPropertyException(
                    "The profile %s is refused: %s.".formatted(file, e.getMessage()),
                    "Write one with this release's ./collectives tune, or remove collectives.profile.");
        }
    }

    private static String rails(String property, int count) {
        check(count >= 1 && count <= MOST_RAILS, property, count, "a number from 1 to " + MOST_RAILS);
        return String.valueOf(count);
    }

    /** A blank one is most likely a variable that was not filled in, which must not open the world to all. */
    private static Secret secret(@Nullable String text) {
        check(text == null || !text.isBlank(), "cluster.secret", "", "a long random text, or remove it");
        return text == null ? Secret.NONE : Secret.of(text.strip());
    }

    private static Duration failureTimeout(Duration value) {
        check(
                value.toSeconds() >= 1,
                "cluster.failure-timeout",
                value,
                "1s or more, and longer than any pause of a healthy rank");
        return deadline("cluster.failure-timeout", value);
    }

    private static int bytes(String property, DataSize size) {
        check(
                size.toBytes() >= 1 && size.toMegabytes() < 2048,
                property,
                size,
                "a size above zero and below 2GB, such as 64MB");
        return (int) size.toBytes();
    }

    static MemberSettings member(Cluster cluster) {
        int port = cluster.getPort();
        check(isPort(port), "cluster.port", port, "a port from 1 to " + MAX_PORT);
        List<InetSocketAddress> members = entries(cluster.getMembers()).stream()
                .map(member -> memberAddress(member, port))
                .toList();
        return new MemberSettings(bindAddress(cluster.getBindAddress().strip()), port, members);
    }

    static WorldSettings world(
            CollectivesProperties properties, String defaultNetDevice, List<Planner> planners, ObjectCodec codec) {
        Ucx ucx = properties.getUcx();
        return new WorldSettings(
                deadline("timeout", properties.getTimeout()),
                properties.getSharedMemory().isEnabled(),
                new UcxSettings(
                        ucx.getHome(),
                        ucx.getTransports(),
                        ucx.getNetDevices(),
                        defaultNetDevice,
                        ucxConfig(ucx),
                        ucx.getConnect() == CollectivesProperties.ConnectMode.SOCKET),
                Algorithms.catalog(planners, properties.getAlgorithm()),
                codec,
                NamedGroups.of(properties.getGroups()),
                Tuning.DEFAULT);
    }

    /** In order of precedence. */
    private static Map<String, String> ucxConfig(Ucx ucx) {
        Map<String, String> config = new LinkedHashMap<>();
        Ports ports = ports(ucx);
        if (!ports.equals(Ports.ANY)) {
            config.put("TCP_PORT_RANGE", ports.first + "-" + ports.last);
        }
        if (ucx.getRails() != null) {
            config.put("MAX_RNDV_RAILS", rails("ucx.rails", ucx.getRails()));
        }
        if (ucx.getEagerRails() != null) {
            config.put("MAX_EAGER_RAILS", rails("ucx.eager-rails", ucx.getEagerRails()));
        }
        ucx.getConfig().forEach(config::putIfAbsent);
        return config;
    }

    private static Ports ports(Ucx ucx) {
        String text = requireNonNullElse(ucx.getPortRange(), "").strip();
        if (text.isEmpty()) {
            return Ports.ANY;
        }
        Matcher range = PORT_RANGE.matcher(text);
        if (range.matches()) {
            int first = Integer.parseInt(range.group("first"));
            int last = Integer.parseInt(requireNonNullElse(range.group("last"), range.group("first")));
            if (isPort(first) && isPort(last) && first <= last) {
                return new Ports(first, last);
            }
        }
        throw InvalidPropertyException.of("ucx.port-range", text, "a first and a last port, such as 7000-7100");
    }

    private static InetSocketAddress memberAddress(String text, int defaultPort) {
        return MemberSettings.parse(text, defaultPort)
                .orElseThrow(() -> InvalidPropertyException.of(
                        "cluster.members", text, "host:port entries with commas between them, such as a:5701,b:5701"));
    }

    private static InetAddress bindAddress(String text) {
        try {
            InetAddress address = InetAddress.getByName(text);
            if (!text.isEmpty() && NetworkInterfaces.nameOf(address).isPresent()) {
                return address;
            }
        } catch (UnknownHostException e) {
            // Reported below, like an address of another host.
        }
        throw InvalidPropertyException.of(
                "cluster.bind-address", text, "one of this host's addresses: " + NetworkInterfaces.describe());
    }

    private static Duration deadline(String property, Duration value) {
        check(
                value.isPositive() && value.compareTo(LONGEST) <= 0,
                property,
                value,
                "a time above zero and within 100 years, such as 30s or 5m");
        return value;
    }

    private static List<String> entries(List<String> list) {
        return list.stream()
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    private static boolean isPort(int number) {
        return number >= 1 && number <= MAX_PORT;
    }

    private static void check(boolean valid, String property, @Nullable Object value, String expected) {
        if (!valid) {
            throw InvalidPropertyException.of(property, value, expected);
        }
    }
}
