package dev.collectives.internal.config;

import static java.util.Objects.requireNonNullElse;

import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes addresses as {@code host}, {@code host:port} or {@code [IPv6]:port}. */
public final class HostPort {
    public static final int MAX_PORT = 65_535;

    private static final Pattern ENTRY =
            Pattern.compile("(?:\\[(?<ipv6>[\\w:.%]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,5}))?");

    private HostPort() {}

    /** Returns an unresolved address, or empty if the text is none. */
    public static Optional<InetSocketAddress> parse(String text, int defaultPort) {
        Matcher entry = ENTRY.matcher(text.strip());
        if (!entry.matches()) {
            return Optional.empty();
        }
        int port = entry.group("port") == null ? defaultPort : Integer.parseInt(entry.group("port"));
        return isPort(port)
                ? Optional.of(InetSocketAddress.createUnresolved(
                        requireNonNullElse(entry.group("host"), entry.group("ipv6")), port))
                : Optional.empty();
    }

    public static String format(InetSocketAddress address) {
        String host = address.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    public static boolean isPort(int number) {
        return number >= 1 && number <= MAX_PORT;
    }
}
