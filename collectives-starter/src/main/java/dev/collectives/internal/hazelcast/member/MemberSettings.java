package dev.collectives.internal.hazelcast.member;

import dev.collectives.internal.config.HostPort;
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
 * @param grows whether the world may grow, so that enough processes for two worlds may start together
 */
public record MemberSettings(InetAddress address, int port, List<InetSocketAddress> members, boolean grows) {

    /** Widens the port range, because other jobs and programs may hold some of its ports. */
    public static final int SPARE_PORTS = 100;

    public MemberSettings {
        members = List.copyOf(members);
    }

    public MemberSettings(InetAddress address, int port, List<InetSocketAddress> members) {
        this(address, port, members, false);
    }

    public static MemberSettings of(Settings settings) {
        return new MemberSettings(settings.bindAddress(), settings.port(), settings.members(), settings.grows());
    }

    int lastPort(int worldSize) {
        return (int) Math.min(HostPort.MAX_PORT, (long) port + worldSize + SPARE_PORTS - 1);
    }
}
