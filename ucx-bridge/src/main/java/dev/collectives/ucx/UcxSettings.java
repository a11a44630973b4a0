package dev.collectives.ucx;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Says how to load and configure UCX.
 *
 * @param home the prefix of the UCX to load. Null selects the bundled one, or else the system's
 * @param transports the value of {@code UCX_TLS}. If it is empty, the environment decides
 * @param netDevices the value of {@code UCX_NET_DEVICES}. If it is empty, the environment decides, or else {@code
 *     defaultNetDevice}
 * @param defaultNetDevice the one interface to use when none is named, because UCX would use them all
 * @param config other settings, in any spelling, with or without {@code UCX_}. They override the environment. If a name
 *     comes in two spellings, the first counts
 * @param bySocket whether peers connect to a listener instead of the worker's address
 * @param unpackDir the folder under which native libraries are unpacked. Null selects {@code java.io.tmpdir}
 */
public record UcxSettings(
        @Nullable Path home,
        List<String> transports,
        List<String> netDevices,
        String defaultNetDevice,
        Map<String, String> config,
        boolean bySocket,
        @Nullable Path unpackDir) {

    /** Allows every transport, but no network device except loopback. */
    public static final UcxSettings LOOPBACK = new UcxSettings(null, List.of(), List.of("lo"), "lo", Map.of());

    public UcxSettings {
        transports = entries(transports, true);
        netDevices = entries(netDevices, false);
        Map<String, String> normalized = new HashMap<>();
        for (Map.Entry<String, String> setting : config.entrySet()) {
            normalized.putIfAbsent(name(setting.getKey()), value(setting.getValue()));
        }
        config = Map.copyOf(normalized);
    }

    /** Creates settings with which peers connect by worker address. */
    public UcxSettings(
            @Nullable Path home,
            List<String> transports,
            List<String> netDevices,
            String defaultNetDevice,
            Map<String, String> config) {
        this(home, transports, netDevices, defaultNetDevice, config, false);
    }

    /** Creates settings that unpack under {@code java.io.tmpdir}. */
    public UcxSettings(
            @Nullable Path home,
            List<String> transports,
            List<String> netDevices,
            String defaultNetDevice,
            Map<String, String> config,
            boolean bySocket) {
        this(home, transports, netDevices, defaultNetDevice, config, bySocket, null);
    }

    public UcxSettings connecting(boolean socket) {
        return new UcxSettings(home, transports, netDevices, defaultNetDevice, config, socket, unpackDir);
    }

    public UcxSettings withTransports(String... names) {
        return new UcxSettings(home, List.of(names), netDevices, defaultNetDevice, config, bySocket, unpackDir);
    }

    private static List<String> entries(List<String> list, boolean toLowerCase) {
        List<String> entries = new ArrayList<>();
        for (String entry : list) {
            if (!entry.isBlank()) {
                entries.add(toLowerCase ? entry.strip().toLowerCase(Locale.ROOT) : entry.strip());
            }
        }
        return List.copyOf(entries);
    }

    /**
     * Normalizes a key. Spring, for example, binds {@code COLLECTIVES_UCX_CONFIG_RNDV_THRESH} to the key {@code
     * rndv.thresh}.
     */
    private static String name(String key) {
        return key.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_").replaceFirst("^UCX_", "");
    }

    /** YAML reads {@code yes} and {@code on} as {@code true}, which UCX does not know. */
    private static String value(String text) {
        String value = text.strip();
        return switch (value) {
            case "true" -> "y";
            case "false" -> "n";
            default -> value;
        };
    }
}
