package dev.collectives.ucx;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The settings that UCX starts with. The user's settings override the process's {@code UCX_*} variables, which override
 * this library's defaults. They reach UCX as environment variables, because only those have the same names in every
 * version.
 */
public final class UcxEnvironment {
    /** The setting that turns on hardware tag matching. The dc transport inherits it from rc. */
    public static final String TAG_OFFLOAD = "RC_TM_ENABLE";

    private static final String PREFIX = "UCX_";

    private static final Map<String, String> DEFAULTS = Map.of(
            // Without it, endpoints that report errors silently use TCP in place of shared memory.
            "MM_ERROR_HANDLING",
            "y",
            // UCX's keepalive needs file descriptors, and takes their lack for the peer's death.
            "KEEPALIVE_INTERVAL",
            "inf",
            // An endpoint then sends nothing before its peer has answered, so a first send shows whether it has.
            "RESOLVE_REMOTE_EP_ID",
            "on",
            // UCX otherwise remembers all that the process unmaps, and searches it at each further unmapping.
            "RCACHE_MAX_UNRELEASED",
            "64M",
            // A blocking connect to a host that is cut off would silence this rank for minutes.
            "TCP_CONN_NB",
            "y",
            // UCX's default segment sizes are three times slower at 1 MiB.
            "TCP_TX_SEG_SIZE",
            "256K",
            "TCP_RX_SEG_SIZE",
            "256K");

    /** Peers that differ in these settings crash or cannot connect. */
    private static final Pattern AGREED = Pattern.compile(
            "TCP_[TR]X_SEG_SIZE|UNIFIED_MODE|(MM|SYSV|POSIX|XPMEM)_(ERROR_HANDLING|FIFO_SIZE|FIFO_ELEM_SIZE|SEG_SIZE)|FIFO_ELEM_SIZE|SEG_SIZE");

    private static final Pattern SIZE = Pattern.compile("(\\d{1,9})([KM]?)B?");

    private final Map<String, String> values = new TreeMap<>(DEFAULTS);

    /** Patterns of the settings that no transport would read. */
    private final List<String> unused = new ArrayList<>();

    private Optional<String> rdmaRefusal = Optional.empty();

    public UcxEnvironment(UcxSettings settings) {
        this(settings, System.getenv());
    }

    UcxEnvironment(UcxSettings settings, Map<String, String> variables) {
        values.putAll(UcxQuirks.FIXED_SETTINGS);
        if (settings.bySocket()) {
            // Without it, a restarted rank would find its port in use for a minute.
            values.put("TCP_CM_REUSEADDR", "y");
        }
        values.put("NET_DEVICES", settings.defaultNetDevice());
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            if (variable.getKey().startsWith(PREFIX)) {
                values.put(variable.getKey().substring(PREFIX.length()), variable.getValue());
            }
        }
        values.putAll(settings.config());
        if (!settings.transports().isEmpty()) {
            values.put("TLS", String.join(",", settings.transports()));
        }
        if (!settings.netDevices().isEmpty()) {
            values.put("NET_DEVICES", String.join(",", settings.netDevices()));
        }
        int devices = list("NET_DEVICES").size();
        if (devices > 1) {
            values.putIfAbsent("MAX_RNDV_RAILS", String.valueOf(devices));
        }
        if (values.containsKey("MAX_RNDV_RAILS")) {
            // Over TCP, an endpoint that reports errors sends everything on its eager lanes, even rendezvous data.
            values.putIfAbsent("MAX_EAGER_RAILS", values.get("MAX_RNDV_RAILS"));
        }
        if (values.getOrDefault("MEM_EVENTS", "y").matches("(?i)no?|0|off")) {
            throw new UcxSetupException(
                    "With UCX_MEM_EVENTS off, the death of one rank crashes the others.", "Remove that setting.");
        }
        if (values.containsKey("CMA_MEMORY_INVALIDATE")) {
            throw new UcxSetupException(
                    "With UCX_CMA_MEMORY_INVALIDATE, ranks can receive wrong data.", "Remove that setting.");
        }
    }

    /** Returns the settings that must be equal on all ranks. */
    public Map<String, String> agreedSettings() {
        Map<String, String> agreed = new HashMap<>();
        for (Map.Entry<String, String> setting : values.entrySet()) {
            if (AGREED.matcher(setting.getKey()).matches()) {
                agreed.put(PREFIX + setting.getKey(), canonical(setting.getValue()));
            }
        }
        return agreed;
    }

    /**
     * Returns a hash of the TCP segment sizes. Processes that differ in them would crash each other. The hash is part
     * of the wire format.
     */
    int tcpSettingsHash() {
        return (agreedSettings().get("UCX_TCP_TX_SEG_SIZE") + "/"
                        + agreedSettings().get("UCX_TCP_RX_SEG_SIZE"))
                .hashCode();
    }

    /** Returns one spelling for all those that UCX reads as the same value. */
    private static String canonical(String value) {
        String text = value.strip().toUpperCase(Locale.ROOT);
        Matcher size = SIZE.matcher(text);
        if (text.matches("Y|YES|ON|1|N|NO|OFF|0")) {
            return text.matches("Y|YES|ON|1") ? "Y" : "N";
        }
        if (!size.matches()) {
            return text;
        }
        long bytes = Long.parseLong(size.group(1))
                << (size.group(2).isEmpty() ? 0 : size.group(2).equals("K") ? 10 : 20);
        return bytes % 1024 == 0 ? bytes / 1024 + "K" : String.valueOf(bytes);
    }

    public boolean isLoopbackOnly() {
        return list("NET_DEVICES").equals(List.of("lo"));
    }

    /** Returns whether TCP is the only transport allowed. */
    public boolean isTcpOnly() {
        List<String> transports = list("TLS");
        transports.removeAll(List.of("self"));
        return transports.equals(List.of("tcp"));
    }

    List<String> list(String name) {
        List<String> items = new ArrayList<>();
        for (String item : values.getOrDefault(name, "all").split(",", -1)) {
            items.add(item.strip());
        }
        return items;
    }

    /**
     * Leaves out what cannot work on this host, and the settings of unused transports, of which UCX would warn. Throws
     * {@link UcxSetupException} if RDMA is asked for, and too little memory can be locked for it.
     */
    void adaptTo(List<String> rdmaPorts, Supplier<LockedMemory> limit) {
        Transports transports = new Transports(list("TLS"), list("NET_DEVICES"), rdmaPorts);
        if (transports.mayUseRdma() && !limit.get().sufficesForRdma()) {
            if (transports.asksForRdma()) {
                throw new UcxSetupException(
                        "RDMA was asked for, but " + limit.get().shortage() + ".", LockedMemory.FIX + ".");
            }
            values.put("TLS", transports.withoutRdma());
            rdmaRefusal = Optional.of("RDMA is off, because " + limit.get().shortage() + ". " + LockedMemory.FIX);
        }

        if (!transports.mayUseTcp()) {
            unused.add("TCP_(?!CM_).*");
        }
        if (!transports.mayUseSharedMemory()) {
            unused.add("MM_.*");
        }
    }

    Optional<String> rdmaRefusal() {
        return rdmaRefusal;
    }

    /**
     * Sets the variables while {@code start} creates a context. They belong to the whole process, so contexts start one
     * at a time.
     */
    <T> T apply(Supplier<T> start) {
        Map<String, String> wanted = new HashMap<>();
        for (Map.Entry<String, String> setting : values.entrySet()) {
            wanted.put(PREFIX + setting.getKey(), setting.getValue());
        }
        Set<String> names = Set.copyOf(wanted.keySet());
        unused.forEach(pattern -> wanted.keySet().removeIf(name -> name.matches(PREFIX + pattern)));

        Map<String, String> inherited = new HashMap<>(System.getenv());
        inherited.keySet().retainAll(names);
        synchronized (UcxEnvironment.class) {
            NativeEnvironment.change(names, wanted);
            try {
                return start.get();
            } finally {
                NativeEnvironment.change(names, inherited);
            }
        }
    }

    /**
     * Over TCP, UCX copies device memory in small pieces and waits for each. So it gets that memory only if an RDMA device
     * is named, which has a port as in {@code mlx5_0:1}, or if one of its CUDA transports is.
     */
    boolean prefersDeviceMemory() {
        List<String> transports = list("TLS");
        return list("NET_DEVICES").stream().anyMatch(device -> device.contains(":"))
                || (transports.stream().anyMatch(name -> name.startsWith("cuda"))
                        && !transports.getFirst().startsWith("^"));
    }
}
