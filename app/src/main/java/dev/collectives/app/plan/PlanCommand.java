package dev.collectives.app.plan;

import static dev.collectives.app.cli.CommandException.requireRange;
import static dev.collectives.app.cli.CommandException.wrongUsage;

import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.engine.exec.BoundPlan;
import dev.collectives.internal.tooling.PlanGraph;
import dev.collectives.internal.tooling.PlanTable;
import dev.collectives.internal.tooling.PlannedCall;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Problem;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;
import org.springframework.util.unit.DataSize;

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
            call = PlannedCall.of(
                    problem(Collective.operationNamed(operation), ranks, root),
                    bytes.toBytes(),
                    radix == null ? algorithm : algorithm + ":" + radix);
        } catch (IllegalArgumentException e) {
            throw wrongUsage(String.valueOf(e.getMessage()));
        }

        if (graphviz) {
            return PlanGraph.of(call, rank);
        }
        if (rank == null) {
            throw wrongUsage("plan needs --rank, or --graphviz for all ranks");
        }
        BoundPlan plan = call.planOf(rank);
        if (json) {
            System.err.println(call.describe(plan));
            return PlanJson.of(plan);
        }
        return "Rank %s: %s\n\n%s".formatted(rank, call.describe(plan), PlanTable.of(plan));
    }

    private static Problem problem(Operation operation, int ranks, @Nullable Integer root) {
        if (root != null) {
            if (!Collective.of(operation).isRooted()) {
                throw wrongUsage(Collective.of(operation).label() + " has no root");
            }
            requireRange("--root", root, 0, ranks - 1);
        }
        return new Problem(operation, GroupShape.onOneHost(ranks), root == null ? 0 : root, Problem.Ordering.ANY);
    }
}
