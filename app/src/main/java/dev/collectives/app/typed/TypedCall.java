package dev.collectives.app.typed;

import static dev.collectives.app.cli.CommandException.wrongUsage;

import dev.collectives.CollectiveTemplate;
import dev.collectives.Layout;
import dev.collectives.TypedBuffer;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.console.ConsoleReply;
import dev.collectives.internal.tooling.OperationInfo;
import dev.collectives.plan.Operation;
import java.util.List;

/**
 * One collective call on values from the command line.
 *
 * @param values a list for each rank. If only the root sends, its list alone is enough
 */
public record TypedCall(
        Operation collective, NumberOperator operator, int root, NumberType type, List<List<String>> values) {
    public static final String JOB = "call";

    /** Each rank's output, as text. */
    record RankOutputs(List<List<String>> byRank) {}

    /**
     * Runs the call on one rank. All ranks check the same arguments, so all reject a bad call and none is left waiting.
     */
    public ConsoleReply run(CollectiveTemplate world) {
        try {
            check(world.size());
        } catch (CommandException e) {
            return ConsoleReply.error(e);
        }
        String[] own =
                type.texts(call(world, type.buffer(inputOf(world.rank())))).toArray(String[]::new);
        return ConsoleReply.json(new RankOutputs(world.objects().allGather(own, String[].class).stream()
                .map(List::of)
                .toList()));
    }

    void check(int ranks) {
        if (collective == Operation.BARRIER) {
            return;
        }
        if (values.size() != ranks && !(onlyRootSends() && values.size() == 1)) {
            throw wrongUsage("--values needs a list for each of the %s ranks, with ; between them, but has %s"
                    .formatted(ranks, values.size()));
        }
        CommandException.requireRange("--root", root, 0, ranks - 1);
        boolean mayDiffer = onlyRootSends() || collective == Operation.GATHER || collective == Operation.ALL_GATHER;
        if (!mayDiffer
                && values.stream()
                        .anyMatch(list -> list.size() != values.getFirst().size())) {
            throw wrongUsage("the lists of --values must be equally long");
        }
        if (inputOf(root).size() % new OperationInfo(collective).inputBlocks(ranks) != 0) {
            throw wrongUsage("a list of %s values does not divide among %s ranks"
                    .formatted(inputOf(root).size(), ranks));
        }
    }

    private boolean onlyRootSends() {
        return collective == Operation.BROADCAST || collective == Operation.SCATTER;
    }

    private List<String> inputOf(int rank) {
        return values.isEmpty() ? List.of() : values.get(values.size() == 1 ? 0 : onlyRootSends() ? root : rank);
    }

    private TypedBuffer call(CollectiveTemplate world, TypedBuffer in) {
        boolean isRoot = world.rank() == root;
        Layout all = Layout.of(values.stream().mapToLong(List::size).toArray());
        TypedBuffer out = type.allocate(Math.toIntExact(
                switch (collective) {
                    case GATHER, ALL_GATHER -> all.extent();
                    case SCATTER, REDUCE_SCATTER -> in.count() / world.size();
                    default -> in.count();
                }));
        switch (collective) {
            case BROADCAST -> world.broadcast(isRoot ? in : out, root);
            case REDUCE -> world.reduce(in, out, operator.op, root);
            case ALL_REDUCE -> world.allReduce(in, out, operator.op);
            case REDUCE_SCATTER -> world.reduceScatter(in, out, operator.op);
            case SCAN -> world.scan(in, out, operator.op);
            case EXCLUSIVE_SCAN -> world.exclusiveScan(in, out, operator.op);
            case GATHER -> world.gatherV(in, out, all, root);
            case SCATTER -> world.scatter(in, out, root);
            case ALL_GATHER -> world.allGatherV(in, out, all);
            case ALL_TO_ALL -> world.allToAll(in, out);
            default -> world.barrier();
        }
        return collective == Operation.BROADCAST && isRoot
                ? in
                : new OperationInfo(collective).hasOutput(isRoot) ? out : out.slice(0, 0);
    }
}
