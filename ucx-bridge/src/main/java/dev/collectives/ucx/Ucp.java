package dev.collectives.ucx;

import static dev.collectives.ucx.UcxStructs.RequestParam.UCP_AM_SEND_FLAG_EAGER;
import static dev.collectives.ucx.UcxStructs.RequestParam.UCP_EP_CLOSE_FLAG_FORCE;
import static dev.collectives.ucx.UcxStructs.RequestParam.UCP_OP_ATTR_FIELD_FLAGS;
import static dev.collectives.ucx.UcxStructs.RequestParam.UCP_OP_ATTR_FIELD_MEMH;
import static dev.collectives.ucx.UcxStructs.RequestParam.UCP_OP_ATTR_FIELD_MEMORY_TYPE;
import static dev.collectives.ucx.UcxStructs.RequestParam.UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.UcxStructs.RequestParam;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/** Binds UCX's C functions. Use this class only after {@link UcxLibrary#load}. */
final class Ucp {
    private static final int STRUCT_BYTES = 512;

    static final int OK = 0;
    static final int IN_PROGRESS = 1;
    static final int TRUNCATED = -9;
    static final int BUSY = -15;
    static final int CANCELLED = -16;

    private static final SymbolLookup UCP = UcxLibrary.symbols();
    private static final ValueLayout POINTER = JAVA_LONG;

    private static final MethodHandle AM_SEND = Downcalls.of(
            UCP, "ucp_am_send_nbx", POINTER, POINTER, JAVA_INT, POINTER, JAVA_LONG, POINTER, JAVA_LONG, POINTER);
    static final MethodHandle SET_AM_HANDLER =
            Downcalls.of(UCP, "ucp_worker_set_am_recv_handler", JAVA_BYTE, POINTER, ADDRESS);
    static final MethodHandle REQUEST_CANCEL = Downcalls.of(UCP, "ucp_request_cancel", null, POINTER, POINTER);

    // Endpoints and listeners do not use JUCX. Its error callback crashes when UCX calls it during a downcall, as
    // happens when a send fails, because it then looks for its classes in the JDK's class loader.
    static final MethodHandle ENDPOINT_CREATE =
            Downcalls.of(UCP, "ucp_ep_create", JAVA_BYTE, POINTER, ADDRESS, ADDRESS);
    static final MethodHandle ENDPOINT_CLOSE = Downcalls.of(UCP, "ucp_ep_close_nbx", POINTER, POINTER, POINTER);

    static final MethodHandle LISTENER_CREATE =
            Downcalls.of(UCP, "ucp_listener_create", JAVA_BYTE, POINTER, ADDRESS, ADDRESS);
    static final MethodHandle LISTENER_QUERY = Downcalls.of(UCP, "ucp_listener_query", JAVA_BYTE, POINTER, ADDRESS);
    static final MethodHandle LISTENER_REJECT = Downcalls.of(UCP, "ucp_listener_reject", JAVA_BYTE, POINTER, POINTER);
    static final MethodHandle LISTENER_DESTROY = Downcalls.of(UCP, "ucp_listener_destroy", null, POINTER);
    static final MethodHandle CONN_REQUEST_QUERY =
            Downcalls.of(UCP, "ucp_conn_request_query", JAVA_BYTE, POINTER, ADDRESS);
    static final MethodHandle ENDPOINT_FLUSH = Downcalls.of(UCP, "ucp_ep_flush_nbx", POINTER, POINTER, POINTER);
    static final MethodHandle ENDPOINT_PRINT = Downcalls.of(UCP, "ucp_ep_print_info", null, POINTER, POINTER);
    // Memory does not use JUCX either. Its memoryMap uses the handle even after ucp_mem_map has failed, and crashes.
    static final MethodHandle MEM_MAP = Downcalls.of(UCP, "ucp_mem_map", JAVA_BYTE, POINTER, ADDRESS, ADDRESS);
    static final MethodHandle MEM_QUERY = Downcalls.of(UCP, "ucp_mem_query", JAVA_BYTE, POINTER, ADDRESS);
    static final MethodHandle MEM_UNMAP = Downcalls.of(UCP, "ucp_mem_unmap", JAVA_BYTE, POINTER, POINTER);
    static final MethodHandle RKEY_PACK =
            Downcalls.of(UCP, "ucp_rkey_pack", JAVA_BYTE, POINTER, POINTER, ADDRESS, ADDRESS);
    static final MethodHandle RKEY_BUFFER_RELEASE = Downcalls.of(UCP, "ucp_rkey_buffer_release", null, POINTER);
    static final MethodHandle RKEY_UNPACK =
            Downcalls.of(UCP, "ucp_ep_rkey_unpack", JAVA_BYTE, POINTER, ADDRESS, ADDRESS);
    static final MethodHandle RKEY_PTR = Downcalls.of(UCP, "ucp_rkey_ptr", JAVA_BYTE, POINTER, JAVA_LONG, ADDRESS);
    static final MethodHandle RKEY_DESTROY = Downcalls.of(UCP, "ucp_rkey_destroy", null, POINTER);

    private static final MethodHandle TAG_SEND =
            Downcalls.of(UCP, "ucp_tag_send_nbx", POINTER, POINTER, POINTER, JAVA_LONG, JAVA_LONG, POINTER);
    private static final MethodHandle TAG_SEND_SYNC =
            Downcalls.of(UCP, "ucp_tag_send_sync_nbx", POINTER, POINTER, POINTER, JAVA_LONG, JAVA_LONG, POINTER);
    private static final MethodHandle TAG_RECEIVE =
            Downcalls.of(UCP, "ucp_tag_recv_nbx", POINTER, POINTER, POINTER, JAVA_LONG, JAVA_LONG, JAVA_LONG, POINTER);
    private static final MethodHandle CHECK_STATUS = Downcalls.of(UCP, "ucp_request_check_status", JAVA_BYTE, POINTER);
    private static final MethodHandle TEST_RECEIVE =
            Downcalls.of(UCP, "ucp_tag_recv_request_test", JAVA_BYTE, POINTER, POINTER);
    private static final MethodHandle REQUEST_FREE = Downcalls.of(UCP, "ucp_request_free", null, POINTER);
    private static final MethodHandle PROGRESS = Downcalls.of(UCP, "ucp_worker_progress", JAVA_INT, POINTER);
    private static final MethodHandle ARM = Downcalls.of(UCP, "ucp_worker_arm", JAVA_BYTE, POINTER);
    private static final MethodHandle STATUS_STRING = Downcalls.of(UCP, "ucs_status_string", POINTER, JAVA_BYTE);
    private static final MethodHandle VERSION_STRING = Downcalls.of(UCP, "ucp_get_version_string", POINTER);

    static final long SEND_PARAMETERS = requestParameters(0, 0);
    /** These forbid immediate completion, because a receive that completed at once would not report its tag. */
    static final long RECEIVE_PARAMETERS = requestParameters(UCP_OP_ATTR_FLAG_NO_IMM_CMPL, 0);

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
        try {
            return synchronous
                    ? (long) TAG_SEND_SYNC.invokeExact(endpoint, address, bytes, tag, parameters)
                    : (long) TAG_SEND.invokeExact(endpoint, address, bytes, tag, parameters);
        } catch (Throwable thrown) {
            throw Downcalls.unchecked(thrown);
        }
    }

    static long sendMessage(long endpoint, int id, long address, long bytes) {
        try {
            return (long) AM_SEND.invokeExact(endpoint, id, 0L, 0L, address, bytes, AM_PARAMETERS);
        } catch (Throwable thrown) {
            throw Downcalls.unchecked(thrown);
        }
    }

    static long receive(long worker, long address, long bytes, long tag, long mask, long parameters) {
        try {
            return (long) TAG_RECEIVE.invokeExact(worker, address, bytes, tag, mask, parameters);
        } catch (Throwable thrown) {
            throw Downcalls.unchecked(thrown);
        }
    }

    /**
     * Returns a request's status. {@code info} is the address of a {@code ucp_tag_recv_info_t} for a receive, and 0
     * otherwise.
     */
    static int status(long request, long info) {
        try {
            return info == 0
                    ? (byte) CHECK_STATUS.invokeExact(request)
                    : (byte) TEST_RECEIVE.invokeExact(request, info);
        } catch (Throwable thrown) {
            throw Downcalls.unchecked(thrown);
        }
    }

    static void free(long request) {
        try {
            REQUEST_FREE.invokeExact(request);
        } catch (Throwable thrown) {
            throw Downcalls.unchecked(thrown);
        }
    }

    static int progress(long worker) {
        try {
            return (int) PROGRESS.invokeExact(worker);
        } catch (Throwable thrown) {
            throw Downcalls.unchecked(thrown);
        }
    }

    static int arm(long worker) {
        try {
            return (byte) ARM.invokeExact(worker);
        } catch (Throwable thrown) {
            throw Downcalls.unchecked(thrown);
        }
    }

    /** Calls a function that returns a status, and throws unless that is OK. */
    static void require(String what, MethodHandle function, Object... arguments) {
        int status = (int) Downcalls.call(function, arguments);
        if (status != OK) {
            throw new UcxException("UCX cannot " + what + ": " + describe(status));
        }
    }

    static String describe(int status) {
        return Libc.string(Downcalls.call(STATUS_STRING, (byte) status));
    }

    static String version() {
        return Libc.string(Downcalls.call(VERSION_STRING));
    }
}
