package dev.collectives.internal.link.socket;

import dev.collectives.internal.net.ByteStream;
import dev.collectives.internal.net.Sockets;
import dev.collectives.internal.net.TlsFailure;
import dev.collectives.internal.wire.WireException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One attempt to connect to a peer and to exchange hellos with it. */
final class Dialer {
    private final SocketChannel channel;
    private final SocketSettings settings;
    private final ByteBuffer hello;
    private final HelloReader answer = new HelloReader();
    private @Nullable ByteStream stream;

    /** Throws if this process has no file descriptor. It does not begin to connect. */
    Dialer(SocketSettings settings, UUID peer) throws IOException {
        this.settings = settings;
        hello = new Hello(settings.self(), peer, "").encode(settings.secret());
        channel = SocketChannel.open();
    }

    SocketChannel channel() {
        return channel;
    }

    void connect(InetSocketAddress address) throws IOException {
        channel.configureBlocking(false);
        channel.connect(address);
    }

    /** Returns the stream once the peer has accepted it, and null until then. */
    @Nullable
    ByteStream poll() throws IOException {
        if (stream == null) {
            if (!Sockets.finishConnect(channel)) {
                return null;
            }
            stream = ByteStream.dialed(channel, settings.tls());
        }
        try {
            // Reading could complete the handshake, after which no input would wake this to write.
            if (!stream.write(hello)) {
                return null;
            }
        } catch (TlsFailure e) {
            throw e;
        } catch (IOException e) {
            // The peer may have said why before it closed, which reading throws.
            answer.poll(stream, settings.secret());
            throw e;
        }
        Hello reply = answer.poll(stream, settings.secret());
        if (reply != null && !reply.refusal().isEmpty()) {
            throw new WireException(reply.refusal());
        }
        return reply == null ? null : stream;
    }

    /** Returns whether the peer's host has taken the connection, so that a process did listen there. */
    boolean hasConnected() {
        return stream != null;
    }

    boolean awaitsOutput() {
        return stream == null || stream.isWriteBlocked();
    }

    void close() {
        if (stream == null) {
            Sockets.close(channel);
        } else {
            stream.close();
        }
    }
}
