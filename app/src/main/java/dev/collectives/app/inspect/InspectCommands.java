package dev.collectives.app.inspect;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.rank.Ranks;
import dev.collectives.internal.algorithm.Collective;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;
import org.springframework.util.unit.DataSize;

/** Each starts a world on this host, makes a few calls in it, and prints what its rank 0 then shows. */
@Component
final class InspectCommands {
    private static final String RANKS = "How many processes";
    private static final String JSON = "Prints what the Actuator endpoint gives";

    @Command(
            name = "lanes",
            description = "Shows the link and UCX's lanes to each peer",
            help = "lanes [--ranks 2] [--json]")
    public void lanes(
            @Option(description = RANKS, defaultValue = "2") int ranks, @Option(description = JSON) boolean json)
            throws InterruptedException {
        show(ranks, InspectRank.Task.of(InspectRank.View.LANES, json));
    }

    @Command(
            name = "rcache",
            description = "Shows the caches of attached and registered memory",
            help = "rcache [--ranks 2] [--json]")
    public void rcache(
            @Option(description = RANKS, defaultValue = "2") int ranks, @Option(description = JSON) boolean json)
            throws InterruptedException {
        show(ranks, InspectRank.Task.of(InspectRank.View.RCACHE, json));
    }

    @Command(
            name = "topology",
            description = "Shows the distances between ranks and between devices",
            help = "topology [--ranks 2] [--json]")
    public void topology(
            @Option(description = RANKS, defaultValue = "2") int ranks, @Option(description = JSON) boolean json)
            throws InterruptedException {
        show(ranks, InspectRank.Task.of(InspectRank.View.TOPOLOGY, json));
    }

    @Command(
            name = "protocols",
            description = "Shows the algorithm and protocol for each size, or explains one",
            help =
                    "protocols [--ranks 2] [--bytes B [--op allreduce] [--memory heap|native|shared]] [--json | --graphviz]")
    public void protocols(
            @Option(description = RANKS, defaultValue = "2") int ranks,
            @Option(description = "Explains the choices at this size") @Nullable DataSize bytes,
            @Option(description = "The operation to explain", defaultValue = "allreduce") String op,
            @Option(description = "The sender's memory: heap, native or shared", defaultValue = "heap") Memory memory,
            @Option(description = JSON) boolean json,
            @Option(description = "Prints the explanation as a Graphviz graph") boolean graphviz)
            throws InterruptedException {
        if (graphviz && (json || bytes == null)) {
            throw CommandException.wrongUsage("--graphviz needs --bytes, and no --json");
        }
        try {
            Collective.operationNamed(op);
        } catch (IllegalArgumentException e) {
            throw CommandException.wrongUsage(String.valueOf(e.getMessage()));
        }
        if (bytes == null) {
            show(ranks, InspectRank.Task.of(InspectRank.View.PROTOCOLS, json));
            return;
        }
        CommandException.requireRange("--bytes", bytes.toBytes(), 0, Long.MAX_VALUE);
        show(
                ranks,
                new InspectRank.Task(
                        graphviz ? InspectRank.View.GRAPH : InspectRank.View.EXPLANATION,
                        json,
                        op,
                        bytes.toBytes(),
                        memory.name()));
    }

    private static void show(int ranks, InspectRank.Task task) throws InterruptedException {
        Ranks.run(InspectRank.class, ranks, _ -> task);
    }

    enum Memory {
        HEAP,
        NATIVE,
        SHARED
    }
}
