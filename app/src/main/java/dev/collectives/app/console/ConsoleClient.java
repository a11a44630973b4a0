package dev.collectives.app.console;

import dev.collectives.app.cli.CommandException;
import dev.collectives.internal.tooling.ReportQuery;
import dev.collectives.internal.tooling.SealedConnection;
import dev.collectives.internal.tooling.SocketSecurity;
import dev.collectives.internal.tooling.starter.WorldSummary;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Sends requests to the console servers of one world's nodes. */
public final class ConsoleClient implements AutoCloseable {
    private final Deque<InetSocketAddress> nodes;
    private final @Nullable String secret;
    private final SocketSecurity security;
    private final Runnable onClose;

    public ConsoleClient(
            List<InetSocketAddress> nodes, @Nullable String secret, SocketSecurity security, Runnable onClose) {
        this.security = security;
        this.nodes = new ArrayDeque<>(nodes);
        this.secret = secret;
        this.onClose = onClose;
    }

    /**
     * Sends the request to the first node that completes the handshake. It is never sent twice, since its job may have
     * run.
     */
    public ConsoleReply send(ConsoleRequest request) {
        for (int tries = nodes.size(); tries > 0; tries--, nodes.add(nodes.remove())) {
            InetSocketAddress node = nodes.element();
            boolean sent = false;
            try (Socket socket = new Socket(Proxy.NO_PROXY)) {
                socket.connect(node, SealedConnection.TIMEOUT_MILLIS);
                ConsoleConnection exchange =
                        new ConsoleConnection(socket, security.secure(socket, true), secret, System::nanoTime);
                sent = true;
                exchange.send(request);
                return exchange.receiveReply();
            } catch (SealedConnection.WrongSecretException e) {
                throw CommandException.failure(
                        "the secret is wrong. Set COLLECTIVES_CLUSTER_SECRET as the nodes have it");
            } catch (SSLException e) {
                throw CommandException.failure("the connection to the node at %s:%d has failed: %s"
                        .formatted(node.getHostString(), node.getPort(), SocketSecurity.explain(e)));
            } catch (IOException e) {
                if (sent) {
                    throw CommandException.failure(
                            "the node at " + node.getHostString() + ":" + node.getPort() + " has stopped answering");
                }
            }
        }
        throw CommandException.failure(
                "no node answers. If the nodes use TLS, set collectives.tls.bundle as they have it");
    }

    public WorldSummary status() {
        return WorldSummary.parse(send(ConsoleRequest.of(ReportQuery.STATUS)).orThrow());
    }

    /** Stops the world if it was started for this client. A world that the client attached to keeps running. */
    @Override
    public void close() {
        onClose.run();
    }
}
