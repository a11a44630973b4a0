package dev.collectives.internal.net;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Optional;

/** A {@link ByteStream} in the clear. */
final class PlainStream implements ByteStream {
    private final SocketChannel channel;
    private boolean writeBlocked;

    PlainStream(SocketChannel channel) {
        this.channel = channel;
    }

    @Override
    public SocketChannel channel() {
        return channel;
    }

    @Override
    public boolean handshake() {
        return true;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        int bytes = channel.read(target);
        if (bytes < 0) {
            throw new EOFException(Sockets.CLOSED);
        }
        return bytes;
    }

    @Override
    public boolean write(ByteBuffer source) throws IOException {
        if (source.hasRemaining()) {
            channel.write(source);
        }
        writeBlocked = source.hasRemaining();
        return !writeBlocked;
    }

    @Override
    public boolean hasBufferedInput() {
        return false;
    }

    @Override
    public boolean isWriteBlocked() {
        return writeBlocked;
    }

    @Override
    public Optional<TlsReport> tls() {
        return Optional.empty();
    }

    @Override
    public void close() {
        Sockets.close(channel);
    }
}
