package dev.collectives.ucx;

import static dev.collectives.ucx.UcxStructs.MemAttr.UCP_MEM_ATTR_FIELD_ADDRESS;
import static dev.collectives.ucx.UcxStructs.MemMapParams.UCP_MEM_MAP_ALLOCATE;
import static dev.collectives.ucx.UcxStructs.MemMapParams.UCP_MEM_MAP_PARAM_FIELD_ADDRESS;
import static dev.collectives.ucx.UcxStructs.MemMapParams.UCP_MEM_MAP_PARAM_FIELD_FLAGS;
import static dev.collectives.ucx.UcxStructs.MemMapParams.UCP_MEM_MAP_PARAM_FIELD_LENGTH;
import static dev.collectives.ucx.UcxStructs.MemMapParams.UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.UcxStructs.MemAttr;
import dev.collectives.ucx.UcxStructs.MemMapParams;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Memory that is registered with UCX. If UCX allocated it, its content starts undefined, and peers on this host can
 * usually attach it.
 */
public final class UcxMemory implements AutoCloseable {
    private final UcxWorker worker;
    private final long context;
    private final long handle;
    private final long address;
    private final MemorySegment sendParameters;
    private final MemorySegment receiveParameters;
    private boolean closed;
    private boolean outlivesWorker;

    /** Registers the memory at {@code existing}. If that address is 0, UCX allocates the memory. */
    UcxMemory(UcxWorker worker, long context, long existing, long bytes) {
        this.worker = worker;
        this.context = context;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment parameters = Ucp.struct(arena);
            parameters.set(
                    JAVA_LONG,
                    MemMapParams.FIELD_MASK,
                    UCP_MEM_MAP_PARAM_FIELD_ADDRESS
                            | UCP_MEM_MAP_PARAM_FIELD_LENGTH
                            | UCP_MEM_MAP_PARAM_FIELD_FLAGS
                            | UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE);
            parameters.set(JAVA_LONG, MemMapParams.MEMORY_ADDRESS, existing);
            parameters.set(JAVA_LONG, MemMapParams.LENGTH, Math.max(1, bytes));
            parameters.set(JAVA_INT, MemMapParams.FLAGS, existing == 0 ? UCP_MEM_MAP_ALLOCATE : 0);
            // The memory type stays 0, which is HOST.
            MemorySegment result = arena.allocate(JAVA_LONG);
            Ucp.require(
                    (existing == 0 ? "allocate " : "register ") + bytes + " bytes",
                    Ucp.MEM_MAP,
                    context,
                    parameters.address(),
                    result.address());
            handle = result.get(JAVA_LONG, 0);

            MemorySegment attributes = Ucp.struct(arena);
            attributes.set(JAVA_LONG, MemAttr.FIELD_MASK, UCP_MEM_ATTR_FIELD_ADDRESS);
            Ucp.require("query its own memory", Ucp.MEM_QUERY, handle, attributes.address());
            address = attributes.get(JAVA_LONG, MemAttr.MEMORY_ADDRESS);
        }
        sendParameters = Ucp.withMemoryHandle(Ucp.SEND_PARAMETERS, handle);
        receiveParameters = Ucp.withMemoryHandle(Ucp.RECEIVE_PARAMETERS, handle);
    }

    public long address() {
        worker.requireOwned(this);
        return address;
    }

    /** Returns the packed remote key. A peer needs it and the address to attach this memory. */
    public byte[] key() {
        worker.requireOwned(this);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(JAVA_LONG);
            MemorySegment size = arena.allocate(JAVA_LONG);
            Ucp.require("pack a memory key", Ucp.RKEY_PACK, context, handle, buffer.address(), size.address());
            byte[] key =
                    Libc.at(buffer.get(JAVA_LONG, 0), size.get(JAVA_LONG, 0)).toArray(JAVA_BYTE);
            Ucp.RKEY_BUFFER_RELEASE.call(buffer.get(JAVA_LONG, 0));
            return key;
        }
    }

    /** Unmaps the memory in this process. Peers that have attached it can still read it. */
    @Override
    public void close() {
        if (worker.disown(this)) {
            closed = true;
            Ucp.MEM_UNMAP.call(context, handle);
            Libc.free(sendParameters);
            Libc.free(receiveParameters);
            worker.closeContextIfUnused();
        }
    }

    /** Keeps the memory mapped when its worker closes, until it is closed itself. */
    public void outliveWorker() {
        outlivesWorker = true;
    }

    void closeWithWorker() {
        if (!outlivesWorker) {
            close();
        }
    }

    long sendParameters() {
        return open(sendParameters);
    }

    long receiveParameters() {
        return open(receiveParameters);
    }

    private long open(MemorySegment parameters) {
        if (closed) {
            throw new IllegalStateException("The UCX memory is closed");
        }
        return parameters.address();
    }
}
