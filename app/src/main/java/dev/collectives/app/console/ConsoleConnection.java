package dev.collectives.app.console;

import dev.collectives.app.cli.Deadline;
import dev.collectives.internal.tooling.SealedConnection;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Carries one request and its reply, as JSON, over a {@link SealedConnection}. */
final class ConsoleConnection {
    private static final int MAX_REQUEST_BYTES = 1 << 20;
    private static final int MAX_REPLY_BYTES = 1 << 28;

    /** A socket's own timeout ends neither a write, nor a read from a peer that sends a byte now and then. */
    private static final Duration MESSAGE_TIMEOUT = Duration.ofMinutes(1);

    private final Socket socket;
    private final LongSupplier clock;
    private final SealedConnection sealed;

    /** {@code secured} is the socket under TLS, or else itself. */
    ConsoleConnection(Socket socket, Socket secured, @Nullable String secret, LongSupplier clock) throws IOException {
        this.socket = socket;
        this.clock = clock;
        CountDownLatch done = closeUnlessDoneInTime();
        try {
            sealed = new SealedConnection(secured, secret);
        } finally {
            done.countDown();
        }
    }

    void send(Object message) throws IOException {
        byte[] json = JsonMapper.shared().writeValueAsBytes(message);
        CountDownLatch done = closeUnlessDoneInTime();
        try {
            sealed.send(json);
        } finally {
            done.countDown();
        }
    }

    void sendKeepAlive() throws IOException {
        sealed.sendKeepAlive();
    }

    ConsoleRequest receiveRequest() throws IOException {
        CountDownLatch done = closeUnlessDoneInTime();
        try {
            return parse(sealed.receiveRequest(MAX_REQUEST_BYTES), ConsoleRequest.class);
        } finally {
            done.countDown();
        }
    }

    /** Waits for as long as the node says that it works on the request. */
    ConsoleReply receiveReply() throws IOException {
        return parse(sealed.receiveReply(MAX_REPLY_BYTES), ConsoleReply.class);
    }

    private CountDownLatch closeUnlessDoneInTime() {
        CountDownLatch done = new CountDownLatch(1);
        Deadline deadline = Deadline.after(MESSAGE_TIMEOUT, clock);
        Thread.ofPlatform().name("console-deadline").daemon().start(() -> {
            try {
                while (!done.await(Deadline.POLL_INTERVAL.toNanos(), TimeUnit.NANOSECONDS)) {
                    if (deadline.hasPassed()) {
                        socket.close();
                        return;
                    }
                }
            } catch (IOException | InterruptedException e) {
                LoggerFactory.getLogger(ConsoleConnection.class).debug("A stalled connection stays open", e);
            }
        });
        return done;
    }

    private static <T> T parse(byte[] json, Class<T> type) throws IOException {
        try {
            return JsonMapper.shared().readValue(json, type);
        } catch (JacksonException e) {
            throw new IOException("a message is damaged", e);
        }
    }
}
