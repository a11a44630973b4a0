package dev.collectives.app.timing;

import dev.collectives.CollectiveOperations;
import dev.collectives.CollectiveTemplate;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.app.cli.CommandException;
import dev.collectives.internal.tooling.OperationInfo;
import dev.collectives.plan.Operation;
import java.util.Locale;
import java.util.stream.Stream;

/** The operations that can be timed. Buffers are measured in blocks, each the size of one rank's contribution. */
public enum TimedOperation {
    BARRIER,
    BROADCAST,
    REDUCE,
    ALL_REDUCE,
    REDUCE_SCATTER,
    SCAN,
    EXCLUSIVE_SCAN,
    GATHER,
    SCATTER,
    ALL_GATHER,
    ALL_TO_ALL,
    GATHER_V,
    SCATTER_V,
    ALL_GATHER_V,
    ALL_TO_ALL_V,
    REDUCE_SCATTER_V,

    // Each of these is a Workload.
    PINGPONG,
    EXCHANGE,
    STREAM,
    VARIED,
    LAYERS,
    LATE;

    static final int ROOT = 0;

    public boolean isCollective() {
        return compareTo(PINGPONG) < 0;
    }

    /** Returns whether it makes async calls of its own. */
    public boolean isAsync() {
        return this == STREAM || this == LAYERS;
    }

    /** Returns how many calls or messages it makes, each on a block of its own. */
    int parts() {
        return isAsync() || this == VARIED ? Workload.PARTS : 1;
    }

    /**
     * Makes the blocking call. The V forms use {@code blocks} as their layout, and a broadcast uses only {@code in}.
     */
    void call(CollectiveTemplate world, TypedBuffer in, TypedBuffer out, Layout blocks) {
        switch (this) {
            case BARRIER -> world.barrier();
            case BROADCAST -> world.broadcast(in, ROOT);
            case REDUCE -> world.reduce(in, out, ReduceOp.SUM, ROOT);
            case ALL_REDUCE -> world.allReduce(in, out, ReduceOp.SUM);
            case REDUCE_SCATTER -> world.reduceScatter(in, out, ReduceOp.SUM);
            case SCAN -> world.scan(in, out, ReduceOp.SUM);
            case EXCLUSIVE_SCAN -> world.exclusiveScan(in, out, ReduceOp.SUM);
            case GATHER -> world.gather(in, out, ROOT);
            case SCATTER -> world.scatter(in, out, ROOT);
            case ALL_GATHER -> world.allGather(in, out);
            case ALL_TO_ALL -> world.allToAll(in, out);
            case GATHER_V -> world.gatherV(in, out, blocks, ROOT);
            case SCATTER_V -> world.scatterV(in, blocks, out, ROOT);
            case ALL_GATHER_V -> world.allGatherV(in, out, blocks);
            case ALL_TO_ALL_V -> world.allToAllV(in, blocks, out, blocks);
            case REDUCE_SCATTER_V -> world.reduceScatterV(in, blocks, out, ReduceOp.SUM);
            default -> throw new IllegalStateException(this + " is not one collective");
        }
    }

    <R> R prepare(CollectiveOperations<R> calls, TypedBuffer in, TypedBuffer out, Layout blocks) {
        return switch (this) {
            case BARRIER -> calls.barrier();
            case BROADCAST -> calls.broadcast(in, ROOT);
            case REDUCE -> calls.reduce(in, out, ReduceOp.SUM, ROOT);
            case ALL_REDUCE -> calls.allReduce(in, out, ReduceOp.SUM);
            case REDUCE_SCATTER -> calls.reduceScatter(in, out, ReduceOp.SUM);
            case SCAN -> calls.scan(in, out, ReduceOp.SUM);
            case EXCLUSIVE_SCAN -> calls.exclusiveScan(in, out, ReduceOp.SUM);
            case GATHER -> calls.gather(in, out, ROOT);
            case SCATTER -> calls.scatter(in, out, ROOT);
            case ALL_GATHER -> calls.allGather(in, out);
            case ALL_TO_ALL -> calls.allToAll(in, out);
            case GATHER_V -> calls.gatherV(in, out, blocks, ROOT);
            case SCATTER_V -> calls.scatterV(in, blocks, out, ROOT);
            case ALL_GATHER_V -> calls.allGatherV(in, out, blocks);
            case ALL_TO_ALL_V -> calls.allToAllV(in, blocks, out, blocks);
            case REDUCE_SCATTER_V -> calls.reduceScatterV(in, blocks, out, ReduceOp.SUM);
            default -> throw new IllegalStateException(this + " is not one collective");
        };
    }

    public int inputBlocks(int ranks) {
        return isCollective() ? info().inputBlocks(ranks) : parts();
    }

    public int outputBlocks(int ranks) {
        return isCollective() ? info().outputBlocks(ranks) : parts();
    }

    boolean givesResultTo(int rank, int ranks) {
        return switch (this) {
            case PINGPONG, EXCHANGE -> Workload.peerOf(rank, ranks) != CollectiveTemplate.NO_RANK;
            case STREAM -> rank % 2 == 1;
            case BROADCAST, VARIED, LAYERS, LATE -> true;
            default -> info().hasOutput(rank == ROOT);
        };
    }

    /**
     * Returns how many blocks must cross a rank's link. Dividing their bytes by the time gives the bus bandwidth, which
     * is comparable across numbers of ranks.
     */
    double busBlocks(int ranks) {
        return switch (this) {
            case BARRIER -> 0;
            case ALL_REDUCE, LATE -> 2.0 * (ranks - 1) / ranks;
            case VARIED, LAYERS -> (Workload.PARTS + 1.0) * (ranks - 1) / ranks;
            case PINGPONG -> 2;
            case EXCHANGE, STREAM -> parts();
            case BROADCAST, REDUCE, SCAN, EXCLUSIVE_SCAN -> Math.min(1, ranks - 1);
            default -> ranks - 1;
        };
    }

    public Operation planOperation() {
        return Operation.valueOf(name());
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT).replace("_", "");
    }

    /** Parses a name in any spelling, such as {@code allreduce} or {@code all-reduce}. */
    public static TimedOperation named(String name) {
        try {
            return Stream.of(values())
                    .filter(operation -> operation.label().equalsIgnoreCase(name))
                    .findFirst()
                    .orElseGet(
                            () -> valueOf(OperationInfo.named(name).operation().name()));
        } catch (IllegalArgumentException e) {
            throw CommandException.wrongUsage(String.valueOf(e.getMessage()));
        }
    }

    private OperationInfo info() {
        return new OperationInfo(planOperation());
    }
}
