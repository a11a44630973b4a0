package dev.collectives.app.console;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.app.cli.CommandException;
import dev.collectives.internal.tooling.SealedConnection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers commands on a node. It listens before the world forms, since its port is published with the node's record. */
public final class ConsoleServer implements AutoCloseable {
    public static final String SERVICE = "console";

    private static final Logger LOG = LoggerFactory.getLogger(ConsoleServer.class);
    private static final int MAX_CONNECTIONS = 64;

    private final ServerSocket socket;
    private final @Nullable String secret;
    private final Semaphore connectionPermits = new Semaphore(MAX_CONNECTIONS);

    ConsoleServer(InetAddress address, int port, @Nullable String secret) throws IOException {
        socket = new ServerSocket(port, MAX_CONNECTIONS, address);
        this.secret = secret;
    }

    int port() {
        return socket.getLocalPort();
    }

    void start(Function<ConsoleRequest, CompletableFuture<ConsoleReply>> handler) {
        Thread.ofPlatform().name("console").daemon().start(() -> {
            while (!socket.isClosed()) {
                connectionPermits.acquireUninterruptibly();
                accept(handler);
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
            Thread.startVirtualThread(() -> answer(connection, handler));
        } catch (IOException e) {
            connectionPermits.release();
            LockSupport.parkNanos(1_000_000); // The socket is closed, or file descriptors have run out.
        }
    }

    private void answer(Socket connection, Function<ConsoleRequest, CompletableFuture<ConsoleReply>> handler) {
        try (connection) {
            ConsoleConnection exchange = new ConsoleConnection(connection, secret);
            try {
                CompletableFuture<ConsoleReply> reply = handler.apply(exchange.receiveRequest());
                try {
                    exchange.send(await(reply, exchange));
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

    private static ConsoleReply await(Future<ConsoleReply> reply, ConsoleConnection exchange)
            throws IOException, InterruptedException {
        while (true) {
            try {
                return reply.get(1, TimeUnit.SECONDS);
            } catch (TimeoutException e) {
                exchange.sendKeepAlive();
            } catch (ExecutionException e) {
                return new ConsoleReply(
                        CommandException.FAILED,
                        String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()));
            }
        }
    }
}
