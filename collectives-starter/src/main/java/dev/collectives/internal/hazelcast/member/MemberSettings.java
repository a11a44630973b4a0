package dev.collectives.internal.hazelcast.member;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Says where an embedded member listens, and where it looks for the others.
 *
 * @param port the first port to try
 * @param members the seeds, unresolved because their names may appear later; if empty, the ports of {@code address}
 *     from {@code port} up are searched
 */
public record MemberSettings(InetAddress address, int port, List<InetSocketAddress> members) {
    public static final int MAX_PORT = 65_535;

    /** Widens the port range, because other jobs and programs may hold some of its ports. */
    public static final int SPARE_PORTS = 100;

    private static final Pattern ENTRY =
            Pattern.compile("(?:\\[(?<ipv6>[\\w:.%]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,5}))?");

    public MemberSettings {
        members = List.copyOf(members);
    }

    /** Reads {@code host}, {@code host:port} or {@code [IPv6]:port}, and resolves nothing. */
    public static Optional<InetSocketAddress> parse(String text, int defaultPort) {
        Matcher entry = ENTRY.matcher(text.strip());
        if (!entry.matches()) {
            return Optional.empty();
        }
        int port = entry.group("port") == null ? defaultPort : Integer.parseInt(entry.group("port"));
        return port < 1 || port > MAX_PORT
                ? Optional.empty()
                : Optional.of(InetSocketAddress.createUnresolved(
                        requireNonNullElse(entry.group("host"), entry.group("ipv6")), port));
    }

    int lastPort(int worldSize) {
        return (int) Math.min(MAX_PORT, (long) port + worldSize + SPARE_PORTS - 1);
    }
}
