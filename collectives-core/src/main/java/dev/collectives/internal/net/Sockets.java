package dev.collectives.internal.net;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What all users of non-blocking sockets need. */
public final class Sockets {
    static final String CLOSED = "the connection was closed";

    private static final int BACKLOG = 1024;

    /** More than accepting a connection allocates. */
    private static final int HEADROOM_BYTES = 8 << 10;

    private static final AtomicReference<byte @Nullable []> HEADROOM = new AtomicReference<>();

    private Sockets() {}

    /** Listens on the first free port of a range. The range 0 to 0 means any port. */
    public static ServerSocketChannel listen(InetAddress address, int firstPort, int lastPort) {
        for (int port = firstPort; ; port++) {
            try {
                return listen(new InetSocketAddress(address, port));
            } catch (IOException e) {
                if (!(e instanceof BindException) || port >= lastPort) {
                    throw new UncheckedIOException(
                            "Cannot listen on %s, ports %d to %d"
                                    .formatted(address.getHostAddress(), firstPort, lastPort),
                            e);
                }
            }
        }
    }

    private static ServerSocketChannel listen(InetSocketAddress address) throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open();
        try {
            listener.bind(address, BACKLOG).configureBlocking(false);
            return listener;
        } catch (IOException e) {
            listener.close();
            throw e;
        }
    }

    /** Returns null if no connection waits. */
    public static @Nullable SocketChannel accept(ServerSocketChannel listener) throws IOException {
        // The JDK leaks a connection that it accepts while the heap is full, so that must show first.
        HEADROOM.set(new byte[HEADROOM_BYTES]);
        HEADROOM.set(null);
        return listener.accept();
    }

    /** Returns whether a connection has been made. It never blocks. */
    public static boolean finishConnect(SocketChannel channel) throws IOException {
        if (!channel.finishConnect()) {
            return false;
        }
        // With no listener, the kernel may pick the port itself as the source, and the socket then connects to itself.
        if (channel.getLocalAddress().equals(channel.getRemoteAddress())) {
            channel.socket().setSoLinger(true, 0);
            throw new ConnectException("Connection refused");
        }
        return true;
    }

    /** Copies as much as the target can take. */
    public static void move(ByteBuffer source, ByteBuffer target) {
        int bytes = Math.min(source.remaining(), target.remaining());
        target.put(target.position(), source, source.position(), bytes).position(target.position() + bytes);
        source.position(source.position() + bytes);
    }

    /** Tells the peer at once, although a channel stays open until each of its selectors has selected again. */
    public static void close(SocketChannel channel) {
        try (channel) {
            if (channel.isConnected()) {
                channel.shutdownOutput();
            }
        } catch (IOException e) {
            // The connection has ended already.
        }
    }
}
