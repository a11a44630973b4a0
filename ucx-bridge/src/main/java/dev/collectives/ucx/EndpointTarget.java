package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;

/** The remote side of a new endpoint. Each kind fills its own fields of a {@code ucp_ep_params_t}. */
sealed interface EndpointTarget {
    /** Fills this kind's fields, and returns their bits for {@code field_mask}. */
    long fill(MemorySegment parameters, Arena arena);

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record ToWorker(byte[] address) implements EndpointTarget {
        private static final long FIELD_REMOTE_ADDRESS = 1;

        @Override
        public long fill(MemorySegment parameters, Arena arena) {
            parameters.set(ADDRESS, 8, arena.allocateFrom(JAVA_BYTE, address));
            return FIELD_REMOTE_ADDRESS;
        }
    }

    record ToListener(InetSocketAddress address) implements EndpointTarget {
        private static final long FIELDS_SOCKET_AND_FLAGS = 1 << 4 | 1 << 5;
        private static final int AS_CLIENT_WITH_ID = 1 | 1 << 2;

        @Override
        public long fill(MemorySegment parameters, Arena arena) {
            parameters.set(JAVA_INT, 48, AS_CLIENT_WITH_ID);
            SocketAddresses.set(parameters, 56, address, arena);
            return FIELDS_SOCKET_AND_FLAGS;
        }
    }

    /** The connection request of a client that has reached this worker's listener. */
    record FromClient(long request) implements EndpointTarget {
        private static final long FIELD_REQUEST = 1 << 6;

        @Override
        public long fill(MemorySegment parameters, Arena arena) {
            parameters.set(JAVA_LONG, 72, request);
            return FIELD_REQUEST;
        }
    }
}
