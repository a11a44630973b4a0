package dev.collectives.internal.config;

import static dev.collectives.internal.config.Property.UCX_CONNECT;
import static dev.collectives.internal.config.Property.UCX_EAGER_RAILS;
import static dev.collectives.internal.config.Property.UCX_HOME;
import static dev.collectives.internal.config.Property.UCX_NET_DEVICES;
import static dev.collectives.internal.config.Property.UCX_PORT_RANGE;
import static dev.collectives.internal.config.Property.UCX_RAILS;
import static dev.collectives.internal.config.Property.UCX_TRANSPORTS;
import static dev.collectives.internal.config.Property.UCX_UNPACK_DIR;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.internal.topology.NearestCards;
import dev.collectives.internal.topology.Sysfs;
import dev.collectives.ucx.UcxEnvironment;
import dev.collectives.ucx.UcxSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks the {@code collectives.ucx} properties, and turns them into UCX's settings. */
final class UcxProperties {
    private static final Pattern PORT_RANGE = Pattern.compile("(?<first>\\d{1,5})(?: *- *(?<last>\\d{1,5}))?");
    private static final int MAX_RAILS = 8;

    record PortRange(int first, int last) {
        static final PortRange ANY = new PortRange(0, 0);
    }

    private UcxProperties() {}

    static UcxSettings settings(PropertyValues values, String defaultNetDevice, LinkSettings link) {
        return new UcxSettings(
                values.pathOrNull(UCX_HOME),
                values.list(UCX_TRANSPORTS),
                link.isNative() ? netDevices(values) : List.of(),
                defaultNetDevice,
                config(values),
                connectsBySocket(values),
                values.pathOrNull(UCX_UNPACK_DIR));
    }

    /** Where a transfer may use only some of the named devices, those are the ones nearest to this rank's GPU. */
    private static List<String> netDevices(PropertyValues values) {
        List<String> named = values.list(UCX_NET_DEVICES);
        int rails = rails(values, UCX_RAILS).orElse(named.size());
        return rails < named.size() ? NearestCards.toOwnGpu(named, rails, Sysfs.LIVE) : named;
    }

    static PortRange portRange(PropertyValues values) {
        String text = values.text(UCX_PORT_RANGE);
        if (text.isEmpty()) {
            return PortRange.ANY;
        }
        Matcher range = PORT_RANGE.matcher(text);
        if (range.matches()) {
            int first = Integer.parseInt(range.group("first"));
            int last = Integer.parseInt(requireNonNullElse(range.group("last"), range.group("first")));
            if (HostPort.isPort(first) && HostPort.isPort(last) && first <= last) {
                return new PortRange(first, last);
            }
        }
        throw values.refusal(UCX_PORT_RANGE, "a first and a last port, such as 7000-7100");
    }

    /** Returns UCX's own settings in order of precedence. */
    private static Map<String, String> config(PropertyValues values) {
        Map<String, String> config = new LinkedHashMap<>();
        PortRange ports = portRange(values);
        if (ports.first != 0) {
            config.put("TCP_PORT_RANGE", ports.first + "-" + ports.last);
        }
        rails(values, UCX_RAILS).ifPresent(count -> config.put("MAX_RNDV_RAILS", count.toString()));
        rails(values, UCX_EAGER_RAILS).ifPresent(count -> config.put("MAX_EAGER_RAILS", count.toString()));
        if (values.flag(Property.UCX_TAG_OFFLOAD)) {
            config.put(UcxEnvironment.TAG_OFFLOAD, "y");
        }
        values.entries(Property.Section.UCX_CONFIG).forEach(config::putIfAbsent);
        return config;
    }

    private static Optional<Integer> rails(PropertyValues values, Property property) {
        Integer count = values.integerOrNull(property);
        values.check(property, count == null || (count >= 1 && count <= MAX_RAILS), "a number from 1 to " + MAX_RAILS);
        return Optional.ofNullable(count);
    }

    private static boolean connectsBySocket(PropertyValues values) {
        return switch (values.text(UCX_CONNECT).toLowerCase(Locale.ROOT)) {
            case "address" -> false;
            case "socket" -> true;
            default -> throw values.refusal(UCX_CONNECT, "address or socket");
        };
    }
}
