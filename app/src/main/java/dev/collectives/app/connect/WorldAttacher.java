package dev.collectives.app.connect;

import dev.collectives.CollectiveException;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.console.ConsoleClient;
import dev.collectives.app.console.ConsoleServer;
import dev.collectives.app.process.FreePorts;
import dev.collectives.internal.tooling.SocketSecurity;
import dev.collectives.internal.tooling.starter.NodeFinder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.springframework.core.env.Environment;

/** Finds the consoles of the nodes at the addresses that {@code --members} gives. */
final class WorldAttacher {
    private WorldAttacher() {}

    static ConsoleClient attach(String members, Environment environment, SocketSecurity security)
            throws InterruptedException {
        String secret = environment.getProperty("collectives.cluster.secret");
        NodeFinder finder;
        try {
            finder = new NodeFinder(members, environment.getProperty("collectives.cluster.name"), secret);
        } catch (IllegalArgumentException e) {
            throw CommandException.wrongUsage("--members " + e.getMessage());
        }
        try {
            List<InetSocketAddress> nodes =
                    finder.find(ConsoleServer.SERVICE, FreePorts.pick(1).getFirst());
            if (nodes.isEmpty()) {
                throw CommandException.failure(
                        "the world at " + members + " has no process that ./collectives node has started");
            }
            return new ConsoleClient(nodes, secret, security, () -> {});
        } catch (CollectiveException | IOException e) {
            throw CommandException.failure("cannot attach to " + members + ": " + e.getMessage());
        }
    }
}
