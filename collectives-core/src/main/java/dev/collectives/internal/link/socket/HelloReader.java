package dev.collectives.internal.link.socket;

import dev.collectives.internal.net.ByteStream;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads one {@link Hello} as it arrives, and not a byte beyond it. */
final class HelloReader {
    private final ByteBuffer prefix = ByteBuffer.allocate(Hello.PREFIX_BYTES);
    private @Nullable ByteBuffer sealed;

    /** Returns null until the hello is complete. Throws {@link WireException} if it is none. */
    @Nullable
    Hello poll(ByteStream stream, Secret secret) throws IOException {
        if (!fill(stream, prefix)) {
            return null;
        }
        if (sealed == null) {
            sealed = ByteBuffer.allocate(Hello.sealedBytes(prefix));
        }
        return fill(stream, sealed) ? Hello.decode(sealed.array(), secret) : null;
    }

    private static boolean fill(ByteStream stream, ByteBuffer buffer) throws IOException {
        if (buffer.hasRemaining()) {
            stream.read(buffer);
        }
        return !buffer.hasRemaining();
    }
}
