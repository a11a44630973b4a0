package dev.collectives.internal.net;

import java.io.EOFException;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A TCP connection that never blocks, in the clear or under TLS. It is not thread-safe. */
public sealed interface ByteStream permits PlainStream, TlsStream {
    /** Takes over a channel that this process has connected. Null stands for no TLS. */
    static ByteStream dialed(SocketChannel channel, @Nullable Tls tls) throws IOException {
        return tls == null ? new PlainStream(tuned(channel)) : new TlsStream(tuned(channel), tls.newEngine(true));
    }

    static ByteStream accepted(SocketChannel channel, @Nullable Tls tls) throws IOException {
        return tls == null ? new PlainStream(tuned(channel)) : new TlsStream(tuned(channel), tls.newEngine(false));
    }

    private static SocketChannel tuned(SocketChannel channel) throws IOException {
        channel.configureBlocking(false);
        return channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    }

    SocketChannel channel();

    /** Advances the handshake of TLS, and returns whether it is complete. Reading and writing do that too. */
    boolean handshake() throws IOException;

    /** Reads what has arrived, and returns how many bytes that was. Throws {@link EOFException} at the end. */
    int read(ByteBuffer target) throws IOException;

    /** Returns whether all of the source has reached the socket. If it has not, pass the same source again. */
    boolean write(ByteBuffer source) throws IOException;

    /** Returns whether a read may find more, though no selector would say so. */
    boolean hasBufferedInput();

    /** Returns whether the last write found the socket full. */
    boolean isWriteBlocked();

    /** Returns the cipher and the peer's certificate, once a handshake of TLS is complete. */
    Optional<TlsReport> tls();

    /** Closes at once, and never throws. */
    void close();
}
