package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.UcxStructs.ContextAttr;
import dev.collectives.ucx.UcxStructs.Params;
import dev.collectives.ucx.UcxStructs.WorkerParams;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A context through the JDK's foreign function API, for hosts on which JUCX's library cannot be loaded. */
final class FfmContext implements UcxContext {
    /** UCX warns of a program that was built for a newer version, so this names the oldest that is supported. */
    private static final int API_MAJOR = 1;

    private static final int API_MINOR = 13;

    private static final CFunction INIT = CFunction.of(UcxLibrary.symbols(), "ucp_init_version");
    private static final CFunction QUERY = CFunction.of(UcxLibrary.symbols(), "ucp_context_query");
    private static final CFunction CLEANUP = CFunction.of(UcxLibrary.symbols(), "ucp_cleanup");
    private static final CFunction WORKER_CREATE = CFunction.of(UcxLibrary.symbols(), "ucp_worker_create");
    private static final CFunction WORKER_GET_EFD = CFunction.of(UcxLibrary.symbols(), "ucp_worker_get_efd");
    private static final CFunction WORKER_SIGNAL = CFunction.of(UcxLibrary.symbols(), "ucp_worker_signal");
    private static final CFunction WORKER_DESTROY = CFunction.of(UcxLibrary.symbols(), "ucp_worker_destroy");

    private final long context;
    private long worker;

    FfmContext() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment parameters = Ucp.struct(arena);
            parameters.set(JAVA_LONG, Params.FIELD_MASK, Params.UCP_PARAM_FIELD_FEATURES);
            parameters.set(
                    JAVA_LONG,
                    Params.FEATURES,
                    Params.UCP_FEATURE_TAG
                            | Params.UCP_FEATURE_AM
                            | Params.UCP_FEATURE_RMA
                            | Params.UCP_FEATURE_WAKEUP);
            MemorySegment result = arena.allocate(JAVA_LONG);
            Ucp.require("create a context", INIT, API_MAJOR, API_MINOR, parameters.address(), 0, result.address());
            context = result.get(JAVA_LONG, 0);
        }
    }

    @Override
    public long handle() {
        return context;
    }

    @Override
    public long memoryTypes() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = Ucp.struct(arena);
            attributes.set(JAVA_LONG, ContextAttr.FIELD_MASK, ContextAttr.UCP_ATTR_FIELD_MEMORY_TYPES);
            Ucp.require("query its context", QUERY, context, attributes.address());
            return attributes.get(JAVA_LONG, ContextAttr.MEMORY_TYPES);
        }
    }

    @Override
    public long createWorker(long clientId) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment parameters = Ucp.struct(arena);
            parameters.set(
                    JAVA_LONG,
                    WorkerParams.FIELD_MASK,
                    WorkerParams.UCP_WORKER_PARAM_FIELD_THREAD_MODE | WorkerParams.UCP_WORKER_PARAM_FIELD_CLIENT_ID);
            parameters.set(JAVA_INT, WorkerParams.THREAD_MODE, WorkerParams.UCS_THREAD_MODE_MULTI);
            parameters.set(JAVA_LONG, WorkerParams.CLIENT_ID, clientId);
            MemorySegment result = arena.allocate(JAVA_LONG);
            Ucp.require("create a worker", WORKER_CREATE, context, parameters.address(), result.address());
            worker = result.get(JAVA_LONG, 0);
            return worker;
        }
    }

    @Override
    public int workerEventDescriptor() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_INT);
            Ucp.require("give its event descriptor", WORKER_GET_EFD, worker, result.address());
            return result.get(JAVA_INT, 0);
        }
    }

    @Override
    public byte[] workerAddress() {
        return WorkerAddress.whole(worker);
    }

    @Override
    public void signalWorker() {
        WORKER_SIGNAL.invoke(worker, 0, 0, 0, 0, 0, 0);
    }

    @Override
    public void closeWorker() {
        WORKER_DESTROY.call(worker);
    }

    @Override
    public void close() {
        CLEANUP.call(context);
    }
}
