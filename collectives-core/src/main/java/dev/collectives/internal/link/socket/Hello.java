package dev.collectives.internal.link.socket;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.collectives.internal.net.Tls;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import dev.collectives.internal.wire.WireReader;
import dev.collectives.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * The first thing that each side of a connection sends. The side that dials knows the other's incarnation id only from
 * a member's record.
 *
 * <pre>
 * | version: 1 | "collect" | length: 4 | sealed: sender, recipient, refusal |
 * </pre>
 *
 * @param refusal why an answer does not accept the connection, or empty
 */
record Hello(UUID sender, UUID recipient, String refusal) {
    static final int PREFIX_BYTES = 12;
    static final int MAX_SEALED_BYTES = 1024;

    private static final byte VERSION = 1;
    private static final ByteBuffer MAGIC = US_ASCII.encode("collect").asReadOnlyBuffer();

    Hello answer(String why) {
        return new Hello(/* sender= */ recipient, /* recipient= */ sender, why);
    }

    ByteBuffer encode(Secret secret) {
        byte[] sealed = secret.seal(
                new WireWriter().uuid(sender).uuid(recipient).text(refusal).toBytes());
        return ByteBuffer.allocate(PREFIX_BYTES + sealed.length)
                .put(VERSION)
                .put(MAGIC.duplicate())
                .putInt(sealed.length)
                .put(sealed)
                .flip();
    }

    /** Returns how many bytes follow a prefix. */
    static int sealedBytes(ByteBuffer prefix) {
        if (!prefix.slice(1, MAGIC.remaining()).equals(MAGIC)) {
            throw new WireException(
                    Tls.beginsWith(prefix.get(0))
                            ? "it uses TLS, and this rank does not"
                            : "it sent bytes that are not from a rank");
        }
        if (prefix.get(0) != VERSION) {
            throw new WireException("it speaks version %d of the socket link, and this rank version %d"
                    .formatted(Byte.toUnsignedInt(prefix.get(0)), VERSION));
        }
        long length = Integer.toUnsignedLong(prefix.getInt(PREFIX_BYTES - Integer.BYTES));
        if (length > MAX_SEALED_BYTES) {
            throw new WireException(
                    "it sent a hello that claims %d bytes, where the limit is %d".formatted(length, MAX_SEALED_BYTES));
        }
        return (int) length;
    }

    /** A later release may add fields at the end. */
    static Hello decode(byte[] sealed, Secret secret) {
        Secret.Unsealed opened = secret.open(sealed);
        if (!opened.isAuthentic()) {
            throw new WireException("it does not have this world's secret");
        }
        WireReader in = new WireReader(opened.content());
        return new Hello(in.uuid(), in.uuid(), in.text());
    }
}
