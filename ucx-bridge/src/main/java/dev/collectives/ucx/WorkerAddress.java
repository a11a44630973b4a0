package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.UcxStructs.WorkerAttr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Asks UCX for the address with which peers connect to a worker. */
public final class WorkerAddress {
    private static final CFunction QUERY = CFunction.of(UcxLibrary.symbols(), "ucp_worker_query");
    private static final CFunction RELEASE = CFunction.of(UcxLibrary.symbols(), "ucp_worker_release_address");

    private static final long UCP_WORKER_ATTR_FIELD_ADDRESS = 1 << 1;
    private static final long UCP_WORKER_ATTR_FIELD_ADDRESS_FLAGS = 1 << 2;
    private static final int UCP_WORKER_ADDRESS_FLAG_NET_ONLY = 1;

    private WorkerAddress() {}

    /** Leaves out the shared-memory transports, so that a connection to the address uses only network devices. */
    public static byte[] ofNetworkDevices(UcxWorker worker) {
        return query(worker.handle(), UCP_WORKER_ADDRESS_FLAG_NET_ONLY);
    }

    static byte[] whole(long worker) {
        return query(worker, 0);
    }

    private static byte[] query(long worker, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = Ucp.struct(arena);
            attributes.set(
                    JAVA_LONG,
                    WorkerAttr.FIELD_MASK,
                    UCP_WORKER_ATTR_FIELD_ADDRESS | UCP_WORKER_ATTR_FIELD_ADDRESS_FLAGS);
            attributes.set(JAVA_INT, WorkerAttr.ADDRESS_FLAGS, flags);
            Ucp.require("give its address", QUERY, worker, attributes.address());
            long address = attributes.get(JAVA_LONG, WorkerAttr.WORKER_ADDRESS);
            byte[] copy = Libc.at(address, attributes.get(JAVA_LONG, WorkerAttr.ADDRESS_LENGTH))
                    .toArray(JAVA_BYTE);
            RELEASE.call(worker, address);
            return copy;
        }
    }
}
