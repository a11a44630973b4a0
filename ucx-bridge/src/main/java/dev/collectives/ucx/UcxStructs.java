package dev.collectives.ucx;

import static dev.collectives.ucx.CLayouts.offset;
import static dev.collectives.ucx.CLayouts.struct;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.LibcStructs.SockaddrStorage;
import java.lang.foreign.StructLayout;

/**
 * UCX's structs, with the offsets of the members that the bridge uses and the flags that go into them. Structs, members
 * and flags have their names from UCX's headers.
 *
 * <p>Newer versions of UCX append members to these structs. A layout here lists only members that every supported
 * version has, and so may be shorter than the struct. Allocate with {@link Ucp#struct}, and not by a layout's size.
 */
final class UcxStructs {
    private UcxStructs() {}

    static final class SockAddr {
        static final StructLayout LAYOUT =
                struct("ucs_sock_addr_t", ADDRESS.withName("addr"), JAVA_INT.withName("addrlen"));
        static final long ADDR = offset(LAYOUT, "addr");
        static final long ADDRLEN = offset(LAYOUT, "addrlen");

        private SockAddr() {}
    }

    /** A callback with its argument. The handlers of a listener have the same members. */
    static final class Handler {
        static final StructLayout LAYOUT = struct("ucp_err_handler_t", ADDRESS.withName("cb"), ADDRESS.withName("arg"));
        static final long CB = offset(LAYOUT, "cb");

        private Handler() {}
    }

    /** The unions {@code cb} and {@code recv_info} hold only pointers. */
    static final class RequestParam {
        static final StructLayout LAYOUT = struct(
                "ucp_request_param_t",
                JAVA_INT.withName("op_attr_mask"),
                JAVA_INT.withName("flags"),
                ADDRESS.withName("request"),
                ADDRESS.withName("cb"),
                JAVA_LONG.withName("datatype"),
                ADDRESS.withName("user_data"),
                ADDRESS.withName("reply_buffer"),
                JAVA_INT.withName("memory_type"),
                ADDRESS.withName("recv_info"),
                ADDRESS.withName("memh"));
        static final long OP_ATTR_MASK = offset(LAYOUT, "op_attr_mask");
        static final long FLAGS = offset(LAYOUT, "flags");
        static final long DATATYPE = offset(LAYOUT, "datatype");
        static final long MEMORY_TYPE = offset(LAYOUT, "memory_type");
        static final long MEMH = offset(LAYOUT, "memh");

        static final int UCS_MEMORY_TYPE_CUDA = 1;
        static final long UCP_DATATYPE_IOV = 2;
        static final int UCP_OP_ATTR_FIELD_DATATYPE = 1 << 3;
        static final int UCP_OP_ATTR_FIELD_FLAGS = 1 << 4;
        static final int UCP_OP_ATTR_FIELD_MEMORY_TYPE = 1 << 6;
        static final int UCP_OP_ATTR_FIELD_MEMH = 1 << 8;
        static final int UCP_OP_ATTR_FLAG_NO_IMM_CMPL = 1 << 16;
        static final int UCP_AM_SEND_FLAG_EAGER = 1 << 1;
        static final int UCP_EP_CLOSE_FLAG_FORCE = 1;

        private RequestParam() {}
    }

    static final class TagRecvInfo {
        static final StructLayout LAYOUT =
                struct("ucp_tag_recv_info_t", JAVA_LONG.withName("sender_tag"), JAVA_LONG.withName("length"));
        static final long SENDER_TAG = offset(LAYOUT, "sender_tag");
        static final long LENGTH = offset(LAYOUT, "length");

        private TagRecvInfo() {}
    }

    static final class AmHandlerParam {
        static final StructLayout LAYOUT = struct(
                "ucp_am_handler_param_t",
                JAVA_LONG.withName("field_mask"),
                JAVA_INT.withName("id"),
                JAVA_INT.withName("flags"),
                ADDRESS.withName("cb"),
                ADDRESS.withName("arg"));
        static final long FIELD_MASK = offset(LAYOUT, "field_mask");
        static final long ID = offset(LAYOUT, "id");
        static final long FLAGS = offset(LAYOUT, "flags");
        static final long CB = offset(LAYOUT, "cb");

        static final long UCP_AM_HANDLER_PARAM_FIELD_ID = 1;
        static final long UCP_AM_HANDLER_PARAM_FIELD_FLAGS = 1 << 1;
        static final long UCP_AM_HANDLER_PARAM_FIELD_CB = 1 << 2;
        static final int UCP_AM_FLAG_WHOLE_MSG = 1;

        private AmHandlerParam() {}
    }

    static final class EpParams {
        static final StructLayout LAYOUT = struct(
                "ucp_ep_params_t",
                JAVA_LONG.withName("field_mask"),
                ADDRESS.withName("address"),
                JAVA_INT.withName("err_mode"),
                Handler.LAYOUT.withName("err_handler"),
                ADDRESS.withName("user_data"),
                JAVA_INT.withName("flags"),
                SockAddr.LAYOUT.withName("sockaddr"),
                ADDRESS.withName("conn_request"));
        static final long FIELD_MASK = offset(LAYOUT, "field_mask");
        static final long REMOTE_ADDRESS = offset(LAYOUT, "address");
        static final long ERR_MODE = offset(LAYOUT, "err_mode");
        static final long ERR_HANDLER = offset(LAYOUT, "err_handler");
        static final long FLAGS = offset(LAYOUT, "flags");
        static final long SOCKADDR = offset(LAYOUT, "sockaddr");
        static final long CONN_REQUEST = offset(LAYOUT, "conn_request");

        static final long UCP_EP_PARAM_FIELD_REMOTE_ADDRESS = 1;
        static final long UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE = 1 << 1;
        static final long UCP_EP_PARAM_FIELD_ERR_HANDLER = 1 << 2;
        static final long UCP_EP_PARAM_FIELD_SOCK_ADDR = 1 << 4;
        static final long UCP_EP_PARAM_FIELD_FLAGS = 1 << 5;
        static final long UCP_EP_PARAM_FIELD_CONN_REQUEST = 1 << 6;
        static final int UCP_ERR_HANDLING_MODE_PEER = 1;
        static final int UCP_EP_PARAMS_FLAGS_CLIENT_SERVER = 1;
        static final int UCP_EP_PARAMS_FLAGS_SEND_CLIENT_ID = 1 << 2;

        private EpParams() {}
    }

    static final class ListenerParams {
        static final StructLayout LAYOUT = struct(
                "ucp_listener_params_t",
                JAVA_LONG.withName("field_mask"),
                SockAddr.LAYOUT.withName("sockaddr"),
                Handler.LAYOUT.withName("accept_handler"),
                Handler.LAYOUT.withName("conn_handler"));
        static final long FIELD_MASK = offset(LAYOUT, "field_mask");
        static final long SOCKADDR = offset(LAYOUT, "sockaddr");
        static final long CONN_HANDLER = offset(LAYOUT, "conn_handler");

        static final long UCP_LISTENER_PARAM_FIELD_SOCK_ADDR = 1;
        static final long UCP_LISTENER_PARAM_FIELD_CONN_HANDLER = 1 << 2;

        private ListenerParams() {}
    }

    static final class ListenerAttr {
        static final StructLayout LAYOUT = struct(
                "ucp_listener_attr_t", JAVA_LONG.withName("field_mask"), SockaddrStorage.LAYOUT.withName("sockaddr"));
        static final long FIELD_MASK = offset(LAYOUT, "field_mask");
        static final long SOCKADDR = offset(LAYOUT, "sockaddr");

        static final long UCP_LISTENER_ATTR_FIELD_SOCKADDR = 1;

        private ListenerAttr() {}
    }

    static final class ConnRequestAttr {
        static final StructLayout LAYOUT = struct(
                "ucp_conn_request_attr_t",
                JAVA_LONG.withName("field_mask"),
                SockaddrStorage.LAYOUT.withName("client_address"),
                JAVA_LONG.withName("client_id"));
        static final long FIELD_MASK = offset(LAYOUT, "field_mask");
        static final long CLIENT_ID = offset(LAYOUT, "client_id");

        static final long UCP_CONN_REQUEST_ATTR_FIELD_CLIENT_ID = 1 << 1;

        private ConnRequestAttr() {}
    }

    static final class MemMapParams {
        static final StructLayout LAYOUT = struct(
                "ucp_mem_map_params_t",
                JAVA_LONG.withName("field_mask"),
                ADDRESS.withName("address"),
                JAVA_LONG.withName("length"),
                JAVA_INT.withName("flags"),
                JAVA_INT.withName("prot"),
                JAVA_INT.withName("memory_type"));
        static final long FIELD_MASK = offset(LAYOUT, "field_mask");
        static final long MEMORY_ADDRESS = offset(LAYOUT, "address");
        static final long LENGTH = offset(LAYOUT, "length");
        static final long FLAGS = offset(LAYOUT, "flags");

        static final long UCP_MEM_MAP_PARAM_FIELD_ADDRESS = 1;
        static final long UCP_MEM_MAP_PARAM_FIELD_LENGTH = 1 << 1;
        static final long UCP_MEM_MAP_PARAM_FIELD_FLAGS = 1 << 2;
        static final long UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE = 1 << 4;
        static final int UCP_MEM_MAP_ALLOCATE = 1 << 1;

        private MemMapParams() {}
    }

    static final class MemAttr {
        static final StructLayout LAYOUT = struct(
                "ucp_mem_attr_t",
                JAVA_LONG.withName("field_mask"),
                ADDRESS.withName("address"),
                JAVA_LONG.withName("length"));
        static final long FIELD_MASK = offset(LAYOUT, "field_mask");
        static final long MEMORY_ADDRESS = offset(LAYOUT, "address");

        static final long UCP_MEM_ATTR_FIELD_ADDRESS = 1;

        private MemAttr() {}
    }

    static final class Params {
        static final StructLayout LAYOUT =
                struct("ucp_params_t", JAVA_LONG.withName("field_mask"), JAVA_LONG.withName("features"));

        static final long FIELD_MASK = offset(LAYOUT, "field_mask");
        static final long FEATURES = offset(LAYOUT, "features");

        static final long UCP_PARAM_FIELD_FEATURES = 1;
        static final long UCP_FEATURE_TAG = 1;
        static final long UCP_FEATURE_RMA = 1 << 1;
        static final long UCP_FEATURE_WAKEUP = 1 << 4;
        static final long UCP_FEATURE_AM = 1 << 6;

        private Params() {}
    }

    static final class ContextAttr {
        static final StructLayout LAYOUT = struct(
                "ucp_context_attr_t",
                JAVA_LONG.withName("field_mask"),
                JAVA_LONG.withName("request_size"),
                JAVA_INT.withName("thread_mode"),
                JAVA_LONG.withName("memory_types"));

        static final long FIELD_MASK = offset(LAYOUT, "field_mask");
        static final long MEMORY_TYPES = offset(LAYOUT, "memory_types");

        static final long UCP_ATTR_FIELD_MEMORY_TYPES = 1 << 2;

        private ContextAttr() {}
    }

    static final class WorkerParams {
        static final StructLayout LAYOUT = struct(
                "ucp_worker_params_t",
                JAVA_LONG.withName("field_mask"),
                JAVA_INT.withName("thread_mode"),
                sequenceLayout(16, JAVA_LONG).withName("cpu_mask"),
                JAVA_INT.withName("events"),
                ADDRESS.withName("user_data"),
                JAVA_INT.withName("event_fd"),
                JAVA_LONG.withName("flags"),
                ADDRESS.withName("name"),
                JAVA_LONG.withName("am_alignment"),
                JAVA_LONG.withName("client_id"));

        static final long FIELD_MASK = offset(LAYOUT, "field_mask");
        static final long THREAD_MODE = offset(LAYOUT, "thread_mode");
        static final long CLIENT_ID = offset(LAYOUT, "client_id");

        static final long UCP_WORKER_PARAM_FIELD_THREAD_MODE = 1;
        static final long UCP_WORKER_PARAM_FIELD_CLIENT_ID = 1 << 8;
        static final int UCS_THREAD_MODE_MULTI = 2;

        private WorkerParams() {}
    }

    static final class DtIov {
        static final StructLayout LAYOUT =
                struct("ucp_dt_iov_t", ADDRESS.withName("buffer"), JAVA_LONG.withName("length"));

        static final long BUFFER = offset(LAYOUT, "buffer");
        static final long LENGTH = offset(LAYOUT, "length");

        private DtIov() {}
    }

    static final class WorkerAttr {
        static final StructLayout LAYOUT = struct(
                "ucp_worker_attr_t",
                JAVA_LONG.withName("field_mask"),
                JAVA_INT.withName("thread_mode"),
                JAVA_INT.withName("address_flags"),
                ADDRESS.withName("address"),
                JAVA_LONG.withName("address_length"));
        static final long FIELD_MASK = offset(LAYOUT, "field_mask");
        static final long ADDRESS_FLAGS = offset(LAYOUT, "address_flags");
        static final long WORKER_ADDRESS = offset(LAYOUT, "address");
        static final long ADDRESS_LENGTH = offset(LAYOUT, "address_length");

        private WorkerAttr() {}
    }
}
