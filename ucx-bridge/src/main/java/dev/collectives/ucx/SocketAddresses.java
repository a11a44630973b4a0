package dev.collectives.ucx;

import static dev.collectives.ucx.LibcStructs.IN_PORT;
import static dev.collectives.ucx.LibcStructs.SockaddrIn.AF_INET;
import static dev.collectives.ucx.LibcStructs.SockaddrIn6.AF_INET6;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.collectives.ucx.LibcStructs.SockaddrIn;
import dev.collectives.ucx.LibcStructs.SockaddrIn6;
import dev.collectives.ucx.UcxStructs.SockAddr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;

/** Writes Linux's {@code sockaddr_in} and {@code sockaddr_in6}. */
final class SocketAddresses {
    private SocketAddresses() {}

    /** Fills the {@code ucs_sock_addr_t} that lies at an offset in a struct. */
    static void set(MemorySegment struct, long offset, InetSocketAddress address, Arena arena) {
        byte[] host = address.getAddress().getAddress();
        boolean ipv4 = host.length == 4;
        MemorySegment socket = arena.allocate(ipv4 ? SockaddrIn.LAYOUT : SockaddrIn6.LAYOUT);
        socket.set(JAVA_SHORT, ipv4 ? SockaddrIn.FAMILY : SockaddrIn6.FAMILY, ipv4 ? AF_INET : AF_INET6);
        socket.set(IN_PORT, ipv4 ? SockaddrIn.PORT : SockaddrIn6.PORT, (short) address.getPort());
        MemorySegment.copy(host, 0, socket, JAVA_BYTE, ipv4 ? SockaddrIn.ADDR : SockaddrIn6.ADDR, host.length);
        struct.set(ADDRESS, offset + SockAddr.ADDR, socket);
        struct.set(JAVA_INT, offset + SockAddr.ADDRLEN, (int) socket.byteSize());
    }

    /** Reads the port of the socket address at an offset in a struct. Both families have it in the same place. */
    static int port(MemorySegment struct, long offset) {
        return Short.toUnsignedInt(struct.get(IN_PORT, offset + SockaddrIn.PORT));
    }
}
