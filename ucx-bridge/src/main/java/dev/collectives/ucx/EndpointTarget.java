package dev.collectives.ucx;

import static dev.collectives.ucx.UcxStructs.EpParams.UCP_EP_PARAMS_FLAGS_CLIENT_SERVER;
import static dev.collectives.ucx.UcxStructs.EpParams.UCP_EP_PARAMS_FLAGS_SEND_CLIENT_ID;
import static dev.collectives.ucx.UcxStructs.EpParams.UCP_EP_PARAM_FIELD_CONN_REQUEST;
import static dev.collectives.ucx.UcxStructs.EpParams.UCP_EP_PARAM_FIELD_FLAGS;
import static dev.collectives.ucx.UcxStructs.EpParams.UCP_EP_PARAM_FIELD_REMOTE_ADDRESS;
import static dev.collectives.ucx.UcxStructs.EpParams.UCP_EP_PARAM_FIELD_SOCK_ADDR;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.UcxStructs.EpParams;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;

/** The remote side of a new endpoint. Each kind fills its own fields of a {@code ucp_ep_params_t}. */
sealed interface EndpointTarget {
    /** Fills this kind's fields, and returns their bits for {@code field_mask}. */
    long fill(MemorySegment parameters, Arena arena);

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record ToWorker(byte[] address) implements EndpointTarget {
        @Override
        public long fill(MemorySegment parameters, Arena arena) {
            parameters.set(ADDRESS, EpParams.REMOTE_ADDRESS, arena.allocateFrom(JAVA_BYTE, address));
            return UCP_EP_PARAM_FIELD_REMOTE_ADDRESS;
        }
    }

    record ToListener(InetSocketAddress address) implements EndpointTarget {
        @Override
        public long fill(MemorySegment parameters, Arena arena) {
            parameters.set(
                    JAVA_INT, EpParams.FLAGS, UCP_EP_PARAMS_FLAGS_CLIENT_SERVER | UCP_EP_PARAMS_FLAGS_SEND_CLIENT_ID);
            SocketAddresses.set(parameters, EpParams.SOCKADDR, address, arena);
            return UCP_EP_PARAM_FIELD_SOCK_ADDR | UCP_EP_PARAM_FIELD_FLAGS;
        }
    }

    /** The connection request of a client that has reached this worker's listener. */
    record FromClient(long request) implements EndpointTarget {
        @Override
        public long fill(MemorySegment parameters, Arena arena) {
            parameters.set(JAVA_LONG, EpParams.CONN_REQUEST, request);
            return UCP_EP_PARAM_FIELD_CONN_REQUEST;
        }
    }
}
