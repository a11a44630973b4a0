package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StructLayoutsTest {
    /** These are the results of C's {@code offsetof} on x86-64, with the headers of every supported UCX. */
    private static final String OFFSETS = """
            struct pollfd: fd 0, events 4, revents 6
            struct sockaddr_in: sin_family 0, sin_port 2, sin_addr 4, sin_zero 8
            struct sockaddr_in6: sin6_family 0, sin6_port 2, sin6_flowinfo 4, sin6_addr 8, sin6_scope_id 24
            struct sockaddr_storage: ss_family 0
            ucp_am_handler_param_t: field_mask 0, id 8, flags 12, cb 16, arg 24
            ucp_conn_request_attr_t: field_mask 0, client_address 8, client_id 136
            ucp_context_attr_t: field_mask 0, request_size 8, thread_mode 16, memory_types 24
            ucp_dt_iov_t: buffer 0, length 8
            ucp_ep_params_t: field_mask 0, address 8, err_mode 16, err_handler 24, user_data 40, flags 48, \
            sockaddr 56, conn_request 72
            ucp_err_handler_t: cb 0, arg 8
            ucp_listener_attr_t: field_mask 0, sockaddr 8
            ucp_listener_params_t: field_mask 0, sockaddr 8, accept_handler 24, conn_handler 40
            ucp_mem_attr_t: field_mask 0, address 8, length 16
            ucp_mem_map_params_t: field_mask 0, address 8, length 16, flags 24, prot 28, memory_type 32
            ucp_params_t: field_mask 0, features 8
            ucp_request_param_t: op_attr_mask 0, flags 4, request 8, cb 16, datatype 24, user_data 32, \
            reply_buffer 40, memory_type 48, recv_info 56, memh 64
            ucp_tag_recv_info_t: sender_tag 0, length 8
            ucp_worker_attr_t: field_mask 0, thread_mode 8, address_flags 12, address 16, address_length 24
            ucp_worker_params_t: field_mask 0, thread_mode 8, cpu_mask 16, events 144, user_data 152, event_fd 160, \
            flags 168, name 176, am_alignment 184, client_id 192
            ucs_sock_addr_t: addr 0, addrlen 8
            """;

    @Test
    void everyMemberLiesWhereTheCCompilerPutsIt() throws ReflectiveOperationException {
        List<String> described = new ArrayList<>();
        for (Class<?> structs : List.of(LibcStructs.class, UcxStructs.class)) {
            for (Class<?> struct : structs.getDeclaredClasses()) {
                described.add(describe(
                        (StructLayout) struct.getDeclaredField("LAYOUT").get(null)));
            }
        }

        assertThat(described)
                .containsExactlyInAnyOrderElementsOf(OFFSETS.lines().toList());
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, 0200 c001 7f000001 0000000000000000",
        "::1, 0a00 c001 00000000 00000000000000000000000000000001 00000000"
    })
    void aSocketAddressHasTheBytesThatLinuxExpects(String host, String hex) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment struct = arena.allocate(24, 8);

            SocketAddresses.set(struct, 8, new InetSocketAddress(InetAddress.ofLiteral(host), 0xc001), arena);

            MemorySegment socket = Libc.at(struct.get(JAVA_LONG, 8), struct.get(JAVA_INT, 16));
            assertThat(HexFormat.of().formatHex(socket.toArray(JAVA_BYTE))).isEqualTo(hex.replace(" ", ""));
            assertThat(SocketAddresses.port(socket, 0)).isEqualTo(0xc001);
        }
    }

    private static String describe(StructLayout struct) {
        return struct.memberLayouts().stream()
                .flatMap(member -> member.name().stream())
                .map(member -> member + " " + CLayouts.offset(struct, member))
                .collect(Collectors.joining(", ", struct.name().orElseThrow() + ": ", ""));
    }
}
