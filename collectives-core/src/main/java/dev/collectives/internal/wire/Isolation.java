package dev.collectives.internal.wire;

import dev.collectives.internal.topology.Sandbox;

/**
 * The part of a record that lets the processes of a host connect across a {@link Sandbox.Barrier}.
 *
 * @param networkAddress the UCX worker's address without its shared-memory transports
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Isolation(String pidNamespace, long user, byte[] networkAddress) {
    void write(WireWriter out) {
        out.text(pidNamespace).int64(user).bytes(networkAddress);
    }

    static Isolation read(WireReader in) {
        return new Isolation(in.text(), in.int64(), in.bytes());
    }
}
