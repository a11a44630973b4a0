package dev.collectives.ucx;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How to load and configure UCX.
 *
 * @param home the prefix of the UCX to load; null for the bundled one, else the system's
 * @param transports as {@code UCX_TLS}; empty leaves it to the environment
 * @param netDevices as {@code UCX_NET_DEVICES}; empty leaves it to the environment, else to {@code defaultNetDevice}
 * @param defaultNetDevice the one interface to use when none is named, since UCX would take them all
 * @param config other settings, in any spelling, with or without {@code UCX_}. They win over the environment. Of two
 *     spellings of a name, the first counts
 * @param bySocket whether peers connect to a listener, and not to the worker's address
 */
public record UcxSettings(
        @Nullable Path home,
        List<String> transports,
        List<String> netDevices,
        String defaultNetDevice,
        Map<String, String> config,
        boolean bySocket) {

    /** Every transport, and of the network only loopback. */
    public static final UcxSettings LOOPBACK = new UcxSettings(null, List.of(), List.of("lo"), "lo", Map.of());

    public UcxSettings {
        transports =
                entries(transports).map(name -> name.toLowerCase(Locale.ROOT)).toList();
        netDevices = entries(netDevices).toList();
        config = config.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(
                        setting -> name(setting.getKey()), setting -> value(setting.getValue()), (first, _) -> first));
    }

    /** Peers connect by address. */
    public UcxSettings(
            @Nullable Path home,
            List<String> transports,
            List<String> netDevices,
            String defaultNetDevice,
            Map<String, String> config) {
        this(home, transports, netDevices, defaultNetDevice, config, false);
    }

    public UcxSettings connecting(boolean socket) {
        return new UcxSettings(home, transports, netDevices, defaultNetDevice, config, socket);
    }

    public UcxSettings withTransports(String... names) {
        return new UcxSettings(home, List.of(names), netDevices, defaultNetDevice, config, bySocket);
    }

    private static Stream<String> entries(List<String> list) {
        return list.stream().map(String::strip).filter(entry -> !entry.isEmpty());
    }

    /** Spring binds {@code COLLECTIVES_UCX_CONFIG_RNDV_THRESH} to the key {@code rndv.thresh}. */
    private static String name(String key) {
        return key.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_").replaceFirst("^UCX_", "");
    }

    /** YAML reads {@code yes} and {@code on} as {@code true}, which UCX does not know. */
    private static String value(String text) {
        return switch (text.strip()) {
            case "true" -> "y";
            case "false" -> "n";
            case String other -> other;
        };
    }
}
