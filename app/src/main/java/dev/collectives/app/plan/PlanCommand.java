package dev.collectives.app.plan;

import static dev.collectives.app.cli.CommandException.requireRange;
import static dev.collectives.app.cli.CommandException.wrongUsage;

import dev.collectives.internal.tooling.OperationInfo;
import dev.collectives.internal.tooling.PlannedCall;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;
import org.springframework.util.unit.DataSize;
import tools.jackson.databind.json.JsonMapper;

@Component
final class PlanCommand {
    private static final int MAX_RANKS = 8192;
    private static final int MAX_GRAPH_RANKS = 256;
    private static final long MAX_BYTES = DataSize.ofGigabytes(16).toBytes();

    @Command(
            name = "plan",
            description = "Prints what a rank does in one call",
            help = "plan OPERATION --ranks N --rank R [--bytes 8] [--root 0] [--algorithm A] [--radix K]"
                    + " [--json | --graphviz]")
    public String plan(
            @Argument(index = 0, description = "an operation, such as allreduce") String operation,
            @Option(description = "How many ranks the group has", required = true) int ranks,
            @Option(description = "Whose plan to print") @Nullable Integer rank,
            @Option(description = "The vector, or one rank's block", defaultValue = "8") DataSize bytes,
            @Option(description = "The root, where the operation has one (default: 0)") @Nullable Integer root,
            @Option(description = "Without it, the cheapest on one host") @Nullable String algorithm,
            @Option(description = "Of an algorithm that has one (default: 2)") @Nullable Integer radix,
            @Option(description = "Prints the transfers as JSON") boolean json,
            @Option(description = "Prints all ranks' transfers as a Graphviz graph; needs no --rank")
                    boolean graphviz) {
        if (json && graphviz) {
            throw wrongUsage("give --json or --graphviz, but not both");
        }
        if (radix != null && algorithm == null) {
            throw wrongUsage("--radix needs --algorithm");
        }
        requireRange("--ranks", ranks, 1, graphviz ? MAX_GRAPH_RANKS : MAX_RANKS);
        requireRange("--bytes", bytes.toBytes(), 0, MAX_BYTES);
        if (rank != null) {
            requireRange("--rank", rank, 0, ranks - 1);
        }
        PlannedCall call;
        try {
            OperationInfo info = OperationInfo.named(operation);
            call = new PlannedCall(
                    info.operation(),
                    ranks,
                    checkedRoot(info, ranks, root),
                    bytes.toBytes(),
                    radix == null ? algorithm : algorithm + ":" + radix);
        } catch (IllegalArgumentException e) {
            throw wrongUsage(String.valueOf(e.getMessage()));
        }

        if (graphviz) {
            return call.graphviz(rank);
        }
        if (rank == null) {
            throw wrongUsage("plan needs --rank, or --graphviz for all ranks");
        }
        if (json) {
            System.err.println(call.describe());
            return JsonMapper.shared().writeValueAsString(Map.of("phases", call.transfers(rank)));
        }
        return "Rank %s: %s\n\n%s".formatted(rank, call.describe(), call.table(rank));
    }

    private static int checkedRoot(OperationInfo info, int ranks, @Nullable Integer root) {
        if (root == null) {
            return 0;
        }
        if (!info.isRooted()) {
            throw wrongUsage(info.label() + " has no root");
        }
        requireRange("--root", root, 0, ranks - 1);
        return root;
    }
}
