package dev.collectives.app.console;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.cli.Deadline;
import dev.collectives.internal.tooling.LocalRank;
import dev.collectives.internal.tooling.SealedConnection;
import dev.collectives.internal.tooling.SocketSecurity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers commands on a node. It listens before the world forms, since its port is published with the node's record. */
public final class ConsoleServer implements AutoCloseable {
    public static final String SERVICE = "console";

    private static final Logger LOG = LoggerFactory.getLogger(ConsoleServer.class);
    private static final int MAX_CONNECTIONS = 64;
    private static final Duration VIEW_TIMEOUT = Duration.ofMinutes(1);

    private final ServerSocket socket;
    private final @Nullable String secret;
    private final SocketSecurity security;
    private final LongSupplier clock;
    private final Semaphore connectionPermits = new Semaphore(MAX_CONNECTIONS);

    ConsoleServer(InetAddress address, int port, @Nullable String secret, SocketSecurity security, LongSupplier clock)
            throws IOException {
        this.security = security;
        socket = new ServerSocket(port, MAX_CONNECTIONS, address);
        socket.setSoTimeout(SealedConnection.TIMEOUT_MILLIS);
        this.secret = secret;
        this.clock = clock;
    }

    int port() {
        return socket.getLocalPort();
    }

    void start(Function<ConsoleRequest, CompletableFuture<ConsoleReply>> handler) {
        Thread.ofPlatform().name("console").daemon().start(() -> {
            while (!socket.isClosed()) {
                if (connectionPermits.tryAcquire()) {
                    accept(handler);
                } else {
                    LockSupport.parkNanos(Deadline.POLL_INTERVAL.toNanos());
                }
            }
        });
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private void accept(Function<ConsoleRequest, CompletableFuture<ConsoleReply>> handler) {
        try {
            Socket connection = socket.accept();
            Thread.ofPlatform().name("console-connection").daemon().start(() -> answer(connection, handler));
        } catch (IOException e) {
            connectionPermits.release();
            LockSupport.parkNanos(1_000_000); // Nobody came, the socket is closed, or descriptors have run out.
        }
    }

    private void answer(Socket connection, Function<ConsoleRequest, CompletableFuture<ConsoleReply>> handler) {
        try (connection) {
            ConsoleConnection exchange =
                    new ConsoleConnection(connection, security.secure(connection, false), secret, clock);
            try {
                ConsoleRequest request = exchange.receiveRequest();
                CompletableFuture<ConsoleReply> reply = handler.apply(request);
                try {
                    exchange.send(await(request, reply, exchange));
                } finally {
                    reply.cancel(false);
                }
            } catch (SealedConnection.WrongSecretException e) {
                exchange.send(new ConsoleReply(CommandException.FAILED, "the secret is wrong"));
            }
        } catch (IOException | InterruptedException e) {
            LOG.debug("A command has gone unanswered", e);
        } finally {
            connectionPermits.release();
        }
    }

    /** A job may take any time, so the wait for one ends only when the command or this server is gone. */
    private ConsoleReply await(ConsoleRequest request, Future<ConsoleReply> reply, ConsoleConnection exchange)
            throws IOException, InterruptedException {
        Deadline deadline = Deadline.after(VIEW_TIMEOUT, clock);
        while (true) {
            try {
                return reply.get(1, TimeUnit.SECONDS);
            } catch (TimeoutException e) {
                if (socket.isClosed()) {
                    return new ConsoleReply(CommandException.FAILED, "the node is shutting down");
                } else if (request.view() != null && deadline.hasPassed()) {
                    return new ConsoleReply(CommandException.FAILED, LocalRank.UNAVAILABLE);
                }
                exchange.sendKeepAlive();
            } catch (ExecutionException e) {
                return new ConsoleReply(
                        CommandException.FAILED,
                        String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()));
            }
        }
    }
}
