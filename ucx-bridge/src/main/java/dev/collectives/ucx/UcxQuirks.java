package dev.collectives.ucx;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Holds the known differences between UCX's versions that are not safe to probe, because a probe could abort the JVM.
 * Other differences are probed: the code looks a symbol up, and tries to unpack a memory key.
 */
public final class UcxQuirks {
    /**
     * Peers must have equal values for these. As variables, they also override a {@code ucx.conf} that only some hosts
     * have.
     */
    static final Map<String, String> FIXED_SETTINGS = Map.of(
            // The FIFO's default size is 64 up to UCX 1.15, and a sender assumes that the receiver's FIFO has the size
            // of its own.
            "MM_FIFO_SIZE", "256", "MM_FIFO_ELEM_SIZE", "128", "MM_SEG_SIZE", "8256", "UNIFIED_MODE", "n");

    /** Caches parsed versions, because a large world checks many pairs. */
    private static final Map<String, Integer> MINOR_VERSIONS = new ConcurrentHashMap<>();

    private static final Pattern VERSION = Pattern.compile("1\\.(\\d{1,4})(\\..*)?");

    /** This minor version reads the namespace id of a loopback device as an IP address. */
    private static final int BROKEN_LOOPBACK = 20;

    /**
     * From this minor version on, a namespace id has 32 bits. An earlier version reads 64 bits and finds the peer
     * unreachable, although the peer finds it reachable. The host's own IPC namespace is not affected, because
     * addresses omit its id.
     */
    private static final int SHORT_NAMESPACE_IDS = 22;

    /**
     * Older versions need a current CUDA context on each thread that makes progress. This is the earliest that has been
     * seen to find the context by itself.
     */
    private static final int FINDS_CUDA_CONTEXT = 22;

    /** Says which IPC namespace two workers share, if any. */
    public enum IpcNamespace {
        SEPARATE,
        HOST,
        CONTAINER
    }

    /** The listeners and clients of this minor version exchange addresses that no later version can read. */
    private static final int OWN_SOCKET_FORMAT = 13;

    /**
     * The UCX version and settings at one end of a connection.
     *
     * @param loopbackOnly whether its only network device is {@code lo}
     */
    public record PeerSetup(String version, boolean bySocket, boolean loopbackOnly, boolean tcpOnly) {
        public PeerSetup byAddress() {
            return new PeerSetup(version, false, loopbackOnly, tcpOnly);
        }

        private int minor() {
            return MINOR_VERSIONS.computeIfAbsent(version, UcxQuirks::minorOf);
        }

        private int loopbackFormat() {
            return minor() == BROKEN_LOOPBACK ? 0 : minor() < SHORT_NAMESPACE_IDS ? 1 : 2;
        }
    }

    private UcxQuirks() {}

    /** Returns whether a line of UCX's log is about a version difference that this library handles. */
    static boolean isHarmless(String message) {
        return message.startsWith("UCP API version is incompatible")
                || message.startsWith("failed to unpack remote key")
                // Up to 1.15, only the transports that register memory read this default of ours.
                || message.contains(" variable: UCX_RCACHE_MAX_UNRELEASED")
                // Only devices that can match tags read this, and the lanes show whether one does.
                || message.contains(" variable: UCX_" + UcxEnvironment.TAG_OFFLOAD);
    }

    static boolean takesDeviceMemoryOnAnyThread(String version) {
        return minorOf(version) >= FINDS_CUDA_CONTEXT;
    }

    private static int minorOf(String version) {
        Matcher parts = VERSION.matcher(version);
        return parts.matches() ? Integer.parseInt(parts.group(1)) : Integer.MAX_VALUE;
    }

    /** Returns why UCX cannot connect two workers and how to fix that, or nothing if it can connect them. */
    public static Optional<String> conflict(PeerSetup first, PeerSetup second, IpcNamespace ipc) {
        return obstacle(first, second, ipc)
                .map(how -> "UCX %s and UCX %s cannot connect %s".formatted(first.version, second.version, how));
    }

    private static Optional<String> obstacle(PeerSetup first, PeerSetup second, IpcNamespace ipc) {
        boolean bySocket = first.bySocket && second.bySocket;
        if (bySocket && (first.minor() == OWN_SOCKET_FORMAT) != (second.minor() == OWN_SOCKET_FORMAT)) {
            return Optional.of("by socket. Set collectives.ucx.connect to address");
        }
        boolean onlyTcp = ipc == IpcNamespace.SEPARATE || first.tcpOnly || second.tcpOnly;
        if (ipc == IpcNamespace.CONTAINER
                && !onlyTcp
                && (first.minor() < SHORT_NAMESPACE_IDS) != (second.minor() < SHORT_NAMESPACE_IDS)) {
            return Optional.of(
                    "through shared memory inside one container. Set collectives.ucx.transports to tcp on either");
        }
        boolean broken = first.loopbackFormat() != second.loopbackFormat()
                ? onlyTcp || bySocket
                : onlyTcp && first.minor() == BROKEN_LOOPBACK;
        return first.loopbackOnly && second.loopbackOnly && broken
                ? Optional.of("over TCP on loopback. Set collectives.cluster.bind-address to that of another interface")
                : Optional.empty();
    }
}
