package dev.collectives.internal.bootstrap;

import dev.collectives.internal.bootstrap.CoordinatorFrames.Greeting;
import dev.collectives.internal.config.HostPort;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.net.ByteStream;
import dev.collectives.internal.net.Sockets;
import dev.collectives.internal.net.TlsFailure;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.WireException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One attempt to register with the coordinator and get its reply. An {@link IOException} means that another may succeed. */
final class CoordinatorClient {
    private static final String NOT_A_COORDINATOR = "What listens there does not answer as a coordinator";

    private final JoinSettings settings;
    private final Selector selector;
    private final Deadline deadline;

    private CoordinatorClient(JoinSettings settings, Selector selector, Deadline deadline) {
        this.settings = settings;
        this.selector = selector;
        this.deadline = deadline;
    }

    /** Throws {@link ProtocolException} if what listens there is no coordinator. */
    static List<JoinEntry> register(InetSocketAddress address, JoinSettings settings, JoinEntry own, Deadline deadline)
            throws IOException, InterruptedException {
        try (Selector selector = Selector.open();
                SocketChannel channel = SocketChannel.open()) {
            CoordinatorClient client = new CoordinatorClient(settings, selector, deadline);
            try (FrameConnection connection = client.connect(channel, address)) {
                return client.register(connection, own);
            }
        } catch (TlsFailure e) {
            throw new JoinFailure(
                            "The connection to the coordinator at %s has failed: %s."
                                    .formatted(HostPort.format(address), e.getMessage()),
                            "Give all ranks TLS, with valid certificates from an authority that all trust.")
                    .toException(List.of(0), e);
        } catch (WireException e) {
            throw notACoordinator();
        }
    }

    private FrameConnection connect(SocketChannel channel, InetSocketAddress address)
            throws IOException, InterruptedException {
        Deadline attempt = deadline.atMost(Timeouts.COORDINATOR_GREETING);
        channel.configureBlocking(false).register(selector, SelectionKey.OP_CONNECT);
        channel.connect(address);
        while (!Sockets.finishConnect(channel)) {
            if (attempt.hasPassed()) {
                throw new SocketTimeoutException("Its host does not answer");
            }
            await();
        }

        return new FrameConnection(ByteStream.dialed(channel, settings.tls()), selector);
    }

    private List<JoinEntry> register(FrameConnection connection, JoinEntry own)
            throws IOException, InterruptedException {
        byte[] first = receive(
                connection, CoordinatorFrames.MAX_GREETING_BYTES, deadline.atMost(Timeouts.COORDINATOR_GREETING));
        if (first == null) {
            throw settings.tls() != null
                    ? notACoordinator()
                    : new ProtocolException(NOT_A_COORDINATOR + ", or waits for TLS, which this rank does not use");
        }
        Greeting greeting = Greeting.decode(first);
        if (!greeting.job().equals(settings.name())) {
            throw new ConnectException("The coordinator there belongs to the job '%s', and this one is '%s'"
                    .formatted(greeting.job(), settings.name()));
        }
        connection.send(CoordinatorFrames.request(settings.secret(), greeting.nonce(), fitting(own, greeting)));
        long maxBytes = settings.size() * ((long) settings.recordBytes() + JoinEntry.MAX_OVERHEAD_BYTES);
        byte[] reply = receive(connection, maxBytes, deadline);
        if (reply == null) {
            // The coordinator answers a withdrawal with the ranks that are missing.
            connection.shutdownOutput();
            reply = receive(connection, maxBytes, Deadline.after(Timeouts.COORDINATOR_LAST_REPLY, deadline.ticker()));
        }
        if (reply == null) {
            throw new SocketTimeoutException("It has stopped answering");
        }
        return CoordinatorFrames.readReply(settings.secret(), reply);
    }

    /** The coordinator drops a request that is too long unread, so the rank sends that as its failure instead. */
    private static JoinEntry fitting(JoinEntry own, Greeting greeting) {
        if (own.record().length <= greeting.recordBytes()) {
            return own;
        }
        return new JoinEntry(
                own.rank(),
                own.size(),
                new byte[0],
                "Its record has %d bytes, and collectives.limits.record-size on rank 0 allows %d."
                        .formatted(own.record().length, greeting.recordBytes()));
    }

    /** Returns the next frame, or null if the time passes first. */
    private byte @Nullable [] receive(FrameConnection connection, long maxBytes, Deadline until)
            throws IOException, InterruptedException {
        while (true) {
            connection.flush();
            byte[] frame = connection.poll(maxBytes);
            if (frame != null || until.hasPassed()) {
                return frame;
            }
            await();
        }
    }

    private void await() throws IOException, InterruptedException {
        selector.select(EntryExchange.POLL_MILLIS);
        selector.selectedKeys().clear();
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    private static ProtocolException notACoordinator() {
        return new ProtocolException(NOT_A_COORDINATOR);
    }
}
