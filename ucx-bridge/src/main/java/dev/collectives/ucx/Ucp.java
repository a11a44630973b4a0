package dev.collectives.ucx;

import static dev.collectives.ucx.UcxStructs.RequestParam.UCP_AM_SEND_FLAG_EAGER;
import static dev.collectives.ucx.UcxStructs.RequestParam.UCP_EP_CLOSE_FLAG_FORCE;
import static dev.collectives.ucx.UcxStructs.RequestParam.UCP_OP_ATTR_FIELD_FLAGS;
import static dev.collectives.ucx.UcxStructs.RequestParam.UCP_OP_ATTR_FIELD_MEMH;
import static dev.collectives.ucx.UcxStructs.RequestParam.UCP_OP_ATTR_FIELD_MEMORY_TYPE;
import static dev.collectives.ucx.UcxStructs.RequestParam.UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.UcxStructs.RequestParam;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;

/** Binds UCX's C functions. Use this class only after {@link UcxLibrary#load}. */
final class Ucp {
    private static final int STRUCT_BYTES = 512;

    static final int OK = 0;
    static final int IN_PROGRESS = 1;
    static final int TRUNCATED = -9;
    static final int BUSY = -15;
    static final int CANCELLED = -16;

    private static final SymbolLookup UCP = UcxLibrary.symbols();

    private static final CFunction AM_SEND = CFunction.of(UCP, "ucp_am_send_nbx");
    static final CFunction SET_AM_HANDLER = CFunction.of(UCP, "ucp_worker_set_am_recv_handler");
    static final CFunction REQUEST_CANCEL = CFunction.of(UCP, "ucp_request_cancel");

    // Endpoints and listeners do not use JUCX. Its error callback crashes when UCX calls it during a downcall, as
    // happens when a send fails, because it then looks for its classes in the JDK's class loader.
    static final CFunction ENDPOINT_CREATE = CFunction.of(UCP, "ucp_ep_create");
    static final CFunction ENDPOINT_CLOSE = CFunction.of(UCP, "ucp_ep_close_nbx");

    static final CFunction LISTENER_CREATE = CFunction.of(UCP, "ucp_listener_create");
    static final CFunction LISTENER_QUERY = CFunction.of(UCP, "ucp_listener_query");
    static final CFunction LISTENER_REJECT = CFunction.of(UCP, "ucp_listener_reject");
    static final CFunction LISTENER_DESTROY = CFunction.of(UCP, "ucp_listener_destroy");
    static final CFunction CONN_REQUEST_QUERY = CFunction.of(UCP, "ucp_conn_request_query");
    static final CFunction ENDPOINT_FLUSH = CFunction.of(UCP, "ucp_ep_flush_nbx");
    static final CFunction ENDPOINT_PRINT = CFunction.of(UCP, "ucp_ep_print_info");
    // Memory does not use JUCX either. Its memoryMap uses the handle even after ucp_mem_map has failed, and crashes.
    static final CFunction MEM_MAP = CFunction.of(UCP, "ucp_mem_map");
    static final CFunction MEM_QUERY = CFunction.of(UCP, "ucp_mem_query");
    static final CFunction MEM_UNMAP = CFunction.of(UCP, "ucp_mem_unmap");
    static final CFunction RKEY_PACK = CFunction.of(UCP, "ucp_rkey_pack");
    static final CFunction RKEY_BUFFER_RELEASE = CFunction.of(UCP, "ucp_rkey_buffer_release");
    static final CFunction RKEY_UNPACK = CFunction.of(UCP, "ucp_ep_rkey_unpack");
    static final CFunction RKEY_PTR = CFunction.of(UCP, "ucp_rkey_ptr");
    static final CFunction RKEY_DESTROY = CFunction.of(UCP, "ucp_rkey_destroy");

    private static final CFunction TAG_SEND = CFunction.of(UCP, "ucp_tag_send_nbx");
    private static final CFunction TAG_SEND_SYNC = CFunction.of(UCP, "ucp_tag_send_sync_nbx");
    private static final CFunction TAG_RECEIVE = CFunction.of(UCP, "ucp_tag_recv_nbx");
    private static final CFunction CHECK_STATUS = CFunction.of(UCP, "ucp_request_check_status");
    private static final CFunction TEST_RECEIVE = CFunction.of(UCP, "ucp_tag_recv_request_test");
    private static final CFunction REQUEST_FREE = CFunction.of(UCP, "ucp_request_free");
    private static final CFunction PROGRESS = CFunction.of(UCP, "ucp_worker_progress");
    private static final CFunction ARM = CFunction.of(UCP, "ucp_worker_arm");
    private static final CFunction STATUS_STRING = CFunction.of(UCP, "ucs_status_string");
    private static final CFunction VERSION_STRING = CFunction.of(UCP, "ucp_get_version_string");

    static final long SEND_PARAMETERS = requestParameters(0, 0);
    /** These forbid immediate completion, because a receive that completed at once would not report its tag. */
    static final long RECEIVE_PARAMETERS = requestParameters(UCP_OP_ATTR_FLAG_NO_IMM_CMPL, 0);

    static final long IOV_SEND_PARAMETERS = ofIov(requestParameters(RequestParam.UCP_OP_ATTR_FIELD_DATATYPE, 0));
    static final long DEVICE_SEND_PARAMETERS = onDevice(requestParameters(0, 0));
    static final long DEVICE_RECEIVE_PARAMETERS = onDevice(requestParameters(UCP_OP_ATTR_FLAG_NO_IMM_CMPL, 0));

    private static final long AM_PARAMETERS = requestParameters(UCP_OP_ATTR_FIELD_FLAGS, UCP_AM_SEND_FLAG_EAGER);
    static final long FORCE_CLOSE_PARAMETERS = requestParameters(UCP_OP_ATTR_FIELD_FLAGS, UCP_EP_CLOSE_FLAG_FORCE);

    private Ucp() {}

    /** Allocates a zeroed struct with spare room, because newer versions of UCX append fields to their structs. */
    static MemorySegment struct(Arena arena) {
        return arena.allocate(STRUCT_BYTES, 16);
    }

    /** Allocates a {@code ucp_request_param_t} for good. It must state the memory type, which is HOST (0). */
    private static long requestParameters(int attributes, int flags) {
        MemorySegment parameters = struct(Arena.global());
        parameters.set(JAVA_INT, RequestParam.OP_ATTR_MASK, attributes | UCP_OP_ATTR_FIELD_MEMORY_TYPE);
        parameters.set(JAVA_INT, RequestParam.FLAGS, flags);
        return parameters.address();
    }

    private static long ofIov(long parameters) {
        Libc.at(parameters, STRUCT_BYTES).set(JAVA_LONG, RequestParam.DATATYPE, RequestParam.UCP_DATATYPE_IOV);
        return parameters;
    }

    private static long onDevice(long parameters) {
        Libc.at(parameters, STRUCT_BYTES).set(JAVA_INT, RequestParam.MEMORY_TYPE, RequestParam.UCS_MEMORY_TYPE_CUDA);
        return parameters;
    }

    /** Returns a copy of request parameters that also has the handle of registered memory. The caller frees it. */
    static MemorySegment withMemoryHandle(long parameters, long memory) {
        MemorySegment copy = Libc.malloc(STRUCT_BYTES);
        copy.copyFrom(Libc.at(parameters, copy.byteSize()));
        copy.set(
                JAVA_INT,
                RequestParam.OP_ATTR_MASK,
                copy.get(JAVA_INT, RequestParam.OP_ATTR_MASK) | UCP_OP_ATTR_FIELD_MEMH);
        copy.set(JAVA_LONG, RequestParam.MEMH, memory);
        return copy;
    }

    static long send(long endpoint, long address, long bytes, long tag, long parameters, boolean synchronous) {
        return synchronous
                ? TAG_SEND_SYNC.invoke(endpoint, address, bytes, tag, parameters, 0, 0)
                : TAG_SEND.invoke(endpoint, address, bytes, tag, parameters, 0, 0);
    }

    static long sendMessage(long endpoint, int id, long address, long bytes) {
        return AM_SEND.invoke(endpoint, id, 0L, 0L, address, bytes, AM_PARAMETERS);
    }

    static long receive(long worker, long address, long bytes, long tag, long mask, long parameters) {
        return TAG_RECEIVE.invoke(worker, address, bytes, tag, mask, parameters, 0);
    }

    /**
     * Returns a request's status. {@code info} is the address of a {@code ucp_tag_recv_info_t} for a receive, and 0
     * otherwise.
     */
    static int status(long request, long info) {
        return info == 0
                ? (byte) CHECK_STATUS.invoke(request, 0, 0, 0, 0, 0, 0)
                : (byte) TEST_RECEIVE.invoke(request, info, 0, 0, 0, 0, 0);
    }

    static void free(long request) {
        REQUEST_FREE.invoke(request, 0, 0, 0, 0, 0, 0);
    }

    static int progress(long worker) {
        return (int) PROGRESS.invoke(worker, 0, 0, 0, 0, 0, 0);
    }

    static int arm(long worker) {
        return (byte) ARM.invoke(worker, 0, 0, 0, 0, 0, 0);
    }

    /** Calls a function that returns a status, and throws unless that is OK. */
    static void require(String what, CFunction function, long... arguments) {
        int status = function.callForStatus(arguments);
        if (status != OK) {
            throw new UcxException("UCX cannot " + what + ": " + describe(status));
        }
    }

    static String describe(int status) {
        return Libc.string(STATUS_STRING.call(status));
    }

    static String version() {
        return Libc.string(VERSION_STRING.call());
    }
}
