package dev.collectives.internal.cluster.hazelcast;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * Where an embedded member listens, and where it looks for the others.
 *
 * @param port the first port to try
 * @param members unresolved, since names may appear later; empty for the ports of {@code address} from {@code port} up
 */
public record MemberSettings(InetAddress address, int port, List<InetSocketAddress> members) {
    public static final int MAX_PORT = 65_535;

    /** Room for other jobs and other programs among the ports of this one. */
    static final int SPARE_PORTS = 100;

    public MemberSettings {
        members = List.copyOf(members);
    }

    int lastPort(int worldSize) {
        return (int) Math.min(MAX_PORT, (long) port + worldSize + SPARE_PORTS - 1);
    }
}
