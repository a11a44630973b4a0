package dev.collectives.internal.wire;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * How UCX reaches a process: by its worker's address, or by its listener.
 *
 * @param workerAddress empty if the process has a listener, or has no peers
 * @param host the listener's IP address as text, or empty if there is no listener
 * @param loopbackOnly whether the process's only network device is {@code lo}
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record UcxAddress(byte[] workerAddress, String host, int port, boolean loopbackOnly, boolean tcpOnly) {
    public static final UcxAddress NONE = new UcxAddress(new byte[0], "", 0, false, false);

    public Optional<InetSocketAddress> listener() {
        return host.isEmpty()
                ? Optional.empty()
                : Optional.of(new InetSocketAddress(InetAddress.ofLiteral(host), port));
    }

    void write(WireWriter out) {
        out.bytes(workerAddress).text(host).int32(port).flag(loopbackOnly).flag(tcpOnly);
    }

    static UcxAddress read(WireReader in) {
        return new UcxAddress(in.bytes(), in.text(), in.int32(), in.flag(), in.flag());
    }
}
