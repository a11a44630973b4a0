package dev.collectives.app.node;

import dev.collectives.app.cli.CommandException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;

@Component
final class NodeCommand {
    /** Runs the rank in this process, so that signals and a container's limits apply to it directly. */
    @Command(
            name = "node",
            description = "Runs one rank as a server, with Actuator",
            help = "node [--port 8080] [--PROPERTY=VALUE]...")
    public void node(
            @Option(description = "Actuator's HTTP port (default: server.port, or 8080)") @Nullable Integer port,
            @Arguments String[] properties)
            throws InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(properties));
        arguments.stream()
                .filter(word -> !word.matches("--[^=]+=.*"))
                .findFirst()
                .ifPresent(word -> {
                    throw CommandException.wrongUsage(
                            "node does not take '" + word + "'. Give a property like --collectives.cluster.size=4");
                });
        if (port != null) {
            CommandException.requireRange("--port", port, 0, 65_535);
            arguments.add("--server.port=" + port);
        }
        // The node sets up logging again, because a server logs more than a command and adds timestamps.
        LoggingSystem.get(getClass().getClassLoader()).cleanUp();
        ConfigurableApplicationContext node;
        try {
            node = new SpringApplicationBuilder(NodeApplication.class)
                    .properties("spring.config.name=collectives-node,application")
                    .run(arguments.toArray(String[]::new));
        } catch (RuntimeException e) {
            throw CommandException.failure("the node could not start"); // Boot has logged the cause.
        }
        while (!node.isClosed()) {
            Thread.sleep(Duration.ofSeconds(1));
        }
    }
}
