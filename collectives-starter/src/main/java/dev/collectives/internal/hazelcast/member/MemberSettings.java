package dev.collectives.internal.hazelcast.member;

import dev.collectives.internal.config.HostPort;
import dev.collectives.internal.config.InvalidPropertyException;
import dev.collectives.internal.config.Property;
import dev.collectives.internal.config.PropertyValues;
import dev.collectives.internal.config.Settings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * Says where an embedded member listens, and where it looks for the others.
 *
 * @param port the first port to try
 * @param members the seeds, unresolved because their names may appear later; if empty, the ports of {@code address}
 *     from {@code port} up are searched
 */
public record MemberSettings(InetAddress address, int port, List<InetSocketAddress> members) {

    /** Widens the port range, because other jobs and programs may hold some of its ports. */
    public static final int SPARE_PORTS = 100;

    public MemberSettings {
        members = List.copyOf(members);
    }

    /** Checks the properties that only an embedded member uses. Throws {@link InvalidPropertyException}. */
    public static MemberSettings of(PropertyValues values) {
        int port = values.integer(Property.PORT);
        values.check(Property.PORT, HostPort.isPort(port), "a port from 1 to " + HostPort.MAX_PORT);
        List<InetSocketAddress> members = values.list(Property.MEMBERS).stream()
                .map(text -> HostPort.parse(text, port)
                        .orElseThrow(() -> InvalidPropertyException.of(
                                Property.MEMBERS.key(),
                                text,
                                "host:port entries with commas between them, such as a:5701,b:5701")))
                .toList();
        return new MemberSettings(new Settings(values).bindAddress(), port, members);
    }

    int lastPort(int worldSize) {
        return (int) Math.min(HostPort.MAX_PORT, (long) port + worldSize + SPARE_PORTS - 1);
    }
}
