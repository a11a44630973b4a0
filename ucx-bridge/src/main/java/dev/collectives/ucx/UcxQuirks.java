package dev.collectives.ucx;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * All that the project knows of how UCX's versions differ. A missing symbol is found by looking for it, and a memory
 * key that a version cannot read by trying it. Here stands only what is not safe to try, since it can abort the JVM.
 */
public final class UcxQuirks {
    /** Peers must have the same. As variables they also win over a {@code ucx.conf} that only some hosts have. */
    static final Map<String, String> PINNED = Map.of(
            // 64 up to 1.15. A sender takes its own length for the receiver's.
            "MM_FIFO_SIZE", "256", "MM_FIFO_ELEM_SIZE", "128", "MM_SEG_SIZE", "8256", "UNIFIED_MODE", "n");

    /** A large world asks about many pairs. */
    private static final Map<String, Integer> MINORS = new ConcurrentHashMap<>();

    private static final Pattern VERSION = Pattern.compile("1\\.(\\d{1,4})(\\..*)?");

    /** It reads a loopback device's namespace as an IP address. */
    private static final int BROKEN_LOOPBACK = 20;

    /**
     * From here on a namespace's id has 32 bits. An earlier version reads 64, and finds the peer unreachable though the peer
     * finds it reachable. Only the host's own IPC namespace is not named by its id.
     */
    private static final int SHORT_NAMESPACE_IDS = 22;

    /** Whether two workers are in one IPC namespace. */
    public enum Ipc {
        APART,
        THE_HOSTS,
        A_CONTAINERS
    }

    /** Its listeners and its clients exchange addresses that no later version reads. */
    private static final int OWN_SOCKET_FORMAT = 13;

    /**
     * One end of a connection.
     *
     * @param loopbackOnly whether its only network device is {@code lo}
     */
    public record End(String version, boolean bySocket, boolean loopbackOnly, boolean tcpOnly) {
        private int minor() {
            return MINORS.computeIfAbsent(version, UcxQuirks::minorOf);
        }

        private int loopbackFormat() {
            return minor() == BROKEN_LOOPBACK ? 0 : minor() < SHORT_NAMESPACE_IDS ? 1 : 2;
        }
    }

    private UcxQuirks() {}

    /** Whether a line of UCX's log is about a difference of versions that is dealt with. */
    static boolean isHarmless(String message) {
        return message.startsWith("UCP API version is incompatible")
                || message.startsWith("failed to unpack remote key");
    }

    private static int minorOf(String version) {
        Matcher parts = VERSION.matcher(version);
        return parts.matches() ? Integer.parseInt(parts.group(1)) : Integer.MAX_VALUE;
    }

    /** Why UCX cannot connect two workers, and what to do about it. */
    public static Optional<String> conflict(End first, End second, Ipc ipc) {
        return obstacle(first, second, ipc)
                .map(how -> "UCX %s and UCX %s cannot connect %s".formatted(first.version, second.version, how));
    }

    private static Optional<String> obstacle(End first, End second, Ipc ipc) {
        boolean bySocket = first.bySocket && second.bySocket;
        if (bySocket && (first.minor() == OWN_SOCKET_FORMAT) != (second.minor() == OWN_SOCKET_FORMAT)) {
            return Optional.of("by socket. Set collectives.ucx.connect to address");
        }
        boolean onlyTcp = ipc == Ipc.APART || first.tcpOnly || second.tcpOnly;
        if (ipc == Ipc.A_CONTAINERS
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
