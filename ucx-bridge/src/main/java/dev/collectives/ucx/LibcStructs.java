package dev.collectives.ucx;

import static dev.collectives.ucx.CLayouts.offset;
import static dev.collectives.ucx.CLayouts.struct;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** The structs of the C library on 64-bit Linux, with the offsets of the members that the bridge uses. */
final class LibcStructs {
    /** A port in a socket address is in network byte order. */
    static final ValueLayout.OfShort IN_PORT = JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN);

    private LibcStructs() {}

    static final class PollFd {
        static final StructLayout LAYOUT = struct(
                "struct pollfd",
                JAVA_INT.withName("fd"),
                JAVA_SHORT.withName("events"),
                JAVA_SHORT.withName("revents"));
        static final long FD = offset(LAYOUT, "fd");
        static final long EVENTS = offset(LAYOUT, "events");

        static final short POLLIN = 1;

        private PollFd() {}
    }

    static final class SockaddrIn {
        static final StructLayout LAYOUT = struct(
                "struct sockaddr_in",
                JAVA_SHORT.withName("sin_family"),
                IN_PORT.withName("sin_port"),
                JAVA_INT.withName("sin_addr"),
                sequenceLayout(8, JAVA_BYTE).withName("sin_zero"));
        static final long FAMILY = offset(LAYOUT, "sin_family");
        static final long PORT = offset(LAYOUT, "sin_port");
        static final long ADDR = offset(LAYOUT, "sin_addr");

        static final short AF_INET = 2;

        private SockaddrIn() {}
    }

    static final class SockaddrIn6 {
        static final StructLayout LAYOUT = struct(
                "struct sockaddr_in6",
                JAVA_SHORT.withName("sin6_family"),
                IN_PORT.withName("sin6_port"),
                JAVA_INT.withName("sin6_flowinfo"),
                sequenceLayout(4, JAVA_INT).withName("sin6_addr"),
                JAVA_INT.withName("sin6_scope_id"));
        static final long FAMILY = offset(LAYOUT, "sin6_family");
        static final long PORT = offset(LAYOUT, "sin6_port");
        static final long ADDR = offset(LAYOUT, "sin6_addr");

        static final short AF_INET6 = 10;

        private SockaddrIn6() {}
    }

    /** Has room for a socket address of any family. What follows the family is opaque, and so has no name here. */
    static final class SockaddrStorage {
        static final StructLayout LAYOUT =
                struct("struct sockaddr_storage", JAVA_SHORT.withName("ss_family"), sequenceLayout(15, JAVA_LONG));

        private SockaddrStorage() {}
    }
}
