package dev.collectives.internal.bootstrap;

import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import dev.collectives.internal.wire.WireReader;
import dev.collectives.internal.wire.WireWriter;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The three frames of the coordinator's protocol. A later release may add fields at their ends. */
final class CoordinatorFrames {
    static final int MAX_GREETING_BYTES = 64 * 1024;

    private static final String MAGIC = "collectives coordinator";

    private CoordinatorFrames() {}

    /**
     * The coordinator's first frame on each connection.
     *
     * @param recordBytes the coordinator's limit for a record
     * @param nonce what the request must repeat under its seal, so that a recorded request cannot be replayed
     */
    record Greeting(String job, int recordBytes, UUID nonce) {
        static Greeting decode(byte[] frame) {
            WireReader in = new WireReader(frame);
            if (!in.text().equals(MAGIC)) {
                throw new WireException("This is not a coordinator's greeting");
            }
            return new Greeting(in.text(), in.int32(), in.uuid());
        }

        byte[] encode() {
            return new WireWriter()
                    .text(MAGIC)
                    .text(job)
                    .int32(recordBytes)
                    .uuid(nonce)
                    .toBytes();
        }
    }

    static byte[] request(Secret secret, UUID nonce, JoinEntry entry) {
        return secret.seal(new WireWriter().uuid(nonce).bytes(entry.encode()).toBytes());
    }

    /** Returns the entry, or empty if it was sealed with another secret. Throws {@link WireException} for garbage. */
    static Optional<JoinEntry> readRequest(Secret secret, UUID nonce, byte[] frame) {
        Secret.Unsealed unsealed = secret.open(frame);
        WireReader in = new WireReader(unsealed.content());
        if (!in.uuid().equals(nonce)) {
            throw new WireException("A request answers another greeting");
        }
        return unsealed.isAuthentic() ? Optional.of(JoinEntry.decode(in.bytes())) : Optional.empty();
    }

    static byte[] reply(Secret secret, List<JoinEntry> entries) {
        WireWriter out = new WireWriter().flag(true);
        return secret.seal(out.list(entries, entry -> out.bytes(entry.encode())).toBytes());
    }

    static byte[] reply(Secret secret, JoinRefusal refusal) {
        return secret.seal(refusal.write(new WireWriter().flag(false)).toBytes());
    }

    /** Returns the entries, or throws the refusal as a {@link dev.collectives.CollectiveException}. */
    static List<JoinEntry> readReply(Secret secret, byte[] frame) {
        Secret.Unsealed unsealed = secret.open(frame);
        if (!unsealed.isAuthentic()) {
            throw JoinRefusal.otherSecret(0).toException();
        }
        WireReader in = new WireReader(unsealed.content());
        if (!in.flag()) {
            throw JoinRefusal.read(in).toException();
        }
        return in.list(() -> JoinEntry.decode(in.bytes()));
    }
}
