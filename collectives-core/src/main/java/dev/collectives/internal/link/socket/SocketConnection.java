package dev.collectives.internal.link.socket;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.internal.link.Connection;
import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.net.ByteStream;
import dev.collectives.internal.net.TlsFailure;
import dev.collectives.internal.net.TlsReport;
import dev.collectives.internal.wire.WireException;
import dev.collectives.ucx.FileDescriptors;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one connection between this process and a peer. Either may make it, when it first has something to send. If both
 * dial at once, the connection of the process with the lesser incarnation id counts.
 *
 * <p>Frames wait until the hellos have been exchanged, so none is lost with an attempt that does not count. A connection
 * that has been open is never made again.
 */
final class SocketConnection extends Poller.Source implements Connection, FrameParser.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(SocketConnection.class);

    /** A peer closes a connection whose hello is late, as it is if this process was paused. */
    private static final int MAX_ATTEMPTS = 5;

    /** One read finds a long frame's header, and the next its payload. */
    private static final int READS_PER_POLL = 2;

    final FramePool pool;
    final StreamTable<StreamReader> readers = new StreamTable<>();
    final StreamTable<StreamWriter> writers = new StreamTable<>();

    private final SocketLink link;
    private final UUID peer;
    private final FrameQueue unsent = new FrameQueue();
    private final FrameParser parser;

    /** Null until this process itself wants the connection. */
    private @Nullable InetSocketAddress address;

    private Consumer<String> onFailure = _ -> {};

    private @Nullable Dialer dialer;
    private int attempts;
    private boolean hasWarnedOfDescriptors;
    private @Nullable ByteStream stream;

    /** A write has failed. The connection fails once all has been read, since the peer may have said why. */
    private @Nullable IOException writeFailure;

    private @Nullable String closedBecause;

    // Frames are numbered from 1.
    private long queuedFrames;
    private long sentFrames;
    private long latestHeartbeat;

    private int lastStream;

    SocketConnection(SocketLink link, UUID peer) {
        this.link = link;
        this.peer = peer;
        pool = link.pool;
        parser = new FrameParser(this, pool, link.settings.tuning().ucxFragment());
    }

    /** Dials unless the peer has. Returns why the connection has closed already, if it has. */
    @Nullable
    String want(InetSocketAddress peerAddress, Consumer<String> failureHandler) {
        address = peerAddress;
        onFailure = failureHandler;
        link.poller.pollAgain(this);
        link.poller.wake();
        return closedBecause;
    }

    Acceptor.Verdict judgeIncoming() {
        if (isClosed()) {
            return Acceptor.Verdict.REFUSE;
        }
        return stream != null || (dialer != null && link.settings.self().compareTo(peer) < 0)
                ? Acceptor.Verdict.IGNORE
                : Acceptor.Verdict.ACCEPT;
    }

    void adopt(ByteStream accepted) throws ClosedChannelException {
        link.poller.register(accepted.channel(), this);
        link.poller.pollAgain(this);
        stream = accepted;
        stopDialing();
    }

    StreamReader newReader(LinkPeer from) {
        do {
            lastStream = (lastStream + 1) & Integer.MAX_VALUE;
        } while (readers.get(lastStream) != null);
        return readers.add(new StreamReader(this, lastStream, from));
    }

    @Override
    public void sendMessage(byte[] message) {
        if (message.length > Frame.MAX_PAYLOAD_BYTES) {
            fail("a control message to it has %d bytes, more than a frame holds".formatted(message.length));
        } else if (!isClosed()) {
            Frame frame = pool.take(message.length);
            frame.setPayload(message);
            send(frame.toSend(Frame.MESSAGE, 0, 0));
        }
    }

    @Override
    public void sendHeartbeat(long word) {
        if (!isClosed() && hasSent(latestHeartbeat)) {
            latestHeartbeat = send(pool.take(0).toSend(Frame.HEARTBEAT, 0, word));
        }
    }

    /** Takes a frame over, and returns its number. */
    long send(Frame frame) {
        boolean isFirst = unsent.peek() == null;
        unsent.add(frame);
        queuedFrames++;
        if (isClosed()) {
            unsent.releaseAll(pool);
        } else if (isFirst) {
            flush();
        }
        return queuedFrames;
    }

    boolean hasSent(long frame) {
        return sentFrames >= frame;
    }

    /** Reads and parses some of what has arrived, and returns whether anything had. */
    boolean receive() {
        ByteStream open = stream;
        if (open == null) {
            return false;
        }
        boolean any = false;
        try {
            parser.parse();
            for (int read = 0; read < READS_PER_POLL && (read == 0 || (any && parser.isInsideFrame())); read++) {
                ByteBuffer target = parser.target();
                try {
                    any |= open.read(target) > 0;
                } finally {
                    parser.filled(target);
                }
                parser.parse();
            }
            if (open.hasBufferedInput() || open.isWriteBlocked()) {
                link.poller.pollAgain(this);
            }
        } catch (IOException | WireException e) {
            fail(e);
            return true;
        } catch (OutOfMemoryError e) {
            link.poller.pollAgain(this);
            throw e;
        }
        link.hasReceived |= any;
        return any;
    }

    boolean isInsideFrame() {
        return !isClosed() && parser.isInsideFrame();
    }

    @Override
    boolean poll() {
        if (stream == null) {
            return !isClosed() && address != null && dial(address);
        }
        boolean received = receive();
        if (writeFailure != null && !received) {
            fail(writeFailure);
            return true;
        }
        return flush() || received;
    }

    @Override
    @Nullable
    SocketChannel awaitsOutput() {
        if (stream != null) {
            return stream.isWriteBlocked() ? stream.channel() : null;
        }
        return dialer != null && dialer.awaitsOutput() ? dialer.channel() : null;
    }

    @Override
    boolean isReady() {
        return stream == null
                ? !isClosed() && dialer == null && !hasWarnedOfDescriptors
                : stream.hasBufferedInput()
                        || writeFailure != null
                        || (unsent.peek() != null && !stream.isWriteBlocked());
    }

    @Override
    public void data(int id, Frame frame) {
        StreamReader reader = readers.get(id);
        if (reader == null) {
            pool.release(frame);
        } else {
            reader.arrived(frame);
        }
    }

    @Override
    public void credit(int id, long bytes) {
        StreamWriter writer = writers.get(id);
        if (writer != null) {
            writer.credit(bytes);
        }
    }

    @Override
    public void message(byte[] message) {
        link.received(message);
    }

    @Override
    public void heartbeat(long word) {
        link.receivedHeartbeat(word);
    }

    @Override
    public boolean isEstablished() {
        return stream != null;
    }

    @Override
    public boolean isPostponed() {
        return stream == null && dialer == null && !isClosed();
    }

    @Override
    public boolean isTcpOnly() {
        return stream != null;
    }

    @Override
    public Optional<TlsReport> tls() {
        return Optional.ofNullable(stream).flatMap(ByteStream::tls);
    }

    @Override
    public boolean isClosed() {
        return closedBecause != null;
    }

    @Override
    public void close() {
        close("this rank has closed the connection");
    }

    private boolean flush() {
        long before = sentFrames;
        try {
            for (Frame frame = unsent.peek();
                    stream != null && writeFailure == null && frame != null && stream.write(frame.buffer);
                    frame = unsent.peek()) {
                unsent.releaseFirst(pool);
                sentFrames++;
            }
        } catch (IOException e) {
            writeFailure = e;
        } finally {
            if (stream != null && unsent.peek() != null) {
                link.poller.pollAgain(this);
            }
        }
        return sentFrames > before;
    }

    private boolean dial(InetSocketAddress to) {
        try {
            Dialer attempt = dialer != null ? dialer : startDialing(to);
            ByteStream opened = attempt == null ? null : attempt.poll();
            if (opened != null) {
                stream = opened;
                dialer = null;
                flush();
            }
            if (attempt == null || opened != null || attempt.awaitsOutput()) {
                link.poller.pollAgain(this);
            }
            return opened != null;
        } catch (IOException | WireException e) {
            boolean wasClosedOnUs =
                    dialer != null && dialer.hasConnected() && e instanceof IOException && !(e instanceof TlsFailure);
            if (wasClosedOnUs && attempts < MAX_ATTEMPTS) {
                stopDialing();
                link.poller.pollAgain(this);
            } else if (e instanceof TlsFailure) {
                fail(e);
            } else {
                fail(e.getMessage()
                        + link.acceptor
                                .tlsRefusalOf(to.getAddress())
                                .map(why -> ", after a connection from its host was refused: " + why)
                                .orElse(""));
            }
            return true;
        }
    }

    /** Returns null if this process is out of file descriptors, which says nothing about the peer. */
    private @Nullable Dialer startDialing(InetSocketAddress to) throws IOException {
        Dialer attempt;
        try {
            attempt = new Dialer(link.settings, peer);
        } catch (IOException e) {
            if (!hasWarnedOfDescriptors) {
                hasWarnedOfDescriptors = true;
                LOG.warn("The connection to {} has to wait: {}. {}", to, e.getMessage(), FileDescriptors.ADVICE);
            }
            return null;
        }
        dialer = attempt;
        attempts++;
        try {
            attempt.connect(to);
            link.poller.register(attempt.channel(), this);
        } catch (OutOfMemoryError e) {
            stopDialing();
            throw e;
        }
        return attempt;
    }

    private void stopDialing() {
        if (dialer != null) {
            dialer.close();
            dialer = null;
            link.poller.closed();
        }
    }

    private void fail(Exception cause) {
        fail(requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()));
    }

    private void fail(String reason) {
        if (!isClosed()) {
            onFailure.accept(reason);
            close(reason);
        }
    }

    private void close(String reason) {
        if (isClosed()) {
            return;
        }
        closedBecause = reason;
        unsent.releaseAll(pool);
        parser.close();
        stopDialing();
        if (stream != null) {
            stream.close();
            stream = null;
            link.poller.closed();
        }
        link.requestProgress();
    }
}
