package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.nio.ByteOrder;

/** Writes Linux's {@code sockaddr_in} and {@code sockaddr_in6}. */
final class SocketAddresses {
    private static final short IPV4 = 2;
    private static final short IPV6 = 10;
    private static final ValueLayout.OfShort PORT = ValueLayout.JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN);

    private SocketAddresses() {}

    /** Fills the {@code ucs_sock_addr_t} that lies at an offset in a struct. */
    static void set(MemorySegment struct, long offset, InetSocketAddress address, Arena arena) {
        byte[] host = address.getAddress().getAddress();
        boolean ipv4 = host.length == 4;
        MemorySegment socket = arena.allocate(ipv4 ? 16 : 28, 4);
        socket.set(JAVA_SHORT, 0, ipv4 ? IPV4 : IPV6);
        socket.set(PORT, 2, (short) address.getPort());
        MemorySegment.copy(host, 0, socket, JAVA_BYTE, ipv4 ? 4 : 8, host.length);
        struct.set(ADDRESS, offset, socket);
        struct.set(JAVA_INT, offset + 8, (int) socket.byteSize());
    }

    static int port(MemorySegment struct, long offset) {
        return Short.toUnsignedInt(struct.get(PORT, offset + 2));
    }
}
