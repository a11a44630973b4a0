package dev.collectives.app.console;

import dev.collectives.app.cli.CommandException;
import dev.collectives.internal.inspect.StatusReport;
import dev.collectives.internal.inspect.View;
import dev.collectives.internal.inspect.ViewRequest;
import dev.collectives.internal.wire.Secret;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends requests to the console servers of one world's nodes. */
public final class Console implements AutoCloseable {
    private static final int LONGEST_REPLY = 1 << 28;

    private final Deque<InetSocketAddress> nodes;
    private final Secret secret;
    private final Runnable leave;

    public Console(List<InetSocketAddress> nodes, Secret secret, Runnable leave) {
        this.nodes = new ArrayDeque<>(nodes);
        this.secret = secret;
        this.leave = leave;
    }

    public static Secret secret(@Nullable String text) {
        return text == null || text.isBlank() ? Secret.NONE : Secret.of(text.strip());
    }

    /**
     * Sends the request to the first node that completes the handshake. It is never sent twice, since its job may have
     * run.
     */
    public Reply ask(Request request) {
        for (int tries = nodes.size(); tries > 0; tries--, nodes.add(nodes.remove())) {
            InetSocketAddress node = nodes.element();
            boolean sent = false;
            try (Socket socket = new Socket(Proxy.NO_PROXY)) {
                socket.connect(node, Exchange.PATIENCE_MILLIS);
                Exchange exchange = new Exchange(socket, secret);
                sent = true;
                exchange.send(request);
                return exchange.receive(Reply.class, LONGEST_REPLY);
            } catch (Exchange.WrongSecret e) {
                throw CommandException.failure(
                        "the secret is wrong. Set COLLECTIVES_CLUSTER_SECRET as the nodes have it");
            } catch (IOException e) {
                if (sent) {
                    throw CommandException.failure(
                            "the node at " + node.getHostString() + ":" + node.getPort() + " has stopped answering");
                }
            }
        }
        throw CommandException.failure("no node answers");
    }

    public StatusReport status() {
        return ask(Request.of(new ViewRequest(View.STATUS, Map.of("json", "true"))))
                .as(StatusReport.class);
    }

    /** Stops the world if it was started for this client. A world that the client attached to keeps running. */
    @Override
    public void close() {
        leave.run();
    }
}
