package dev.collectives.app.timing;

import dev.collectives.TypedBuffer;
import dev.collectives.app.cli.CommandException;
import java.lang.foreign.MemorySegment;

/** Computes the result that an operation must give one rank from all ranks' inputs, and checks a buffer against it. */
record ExpectedResults(BenchmarkCase benchmarkCase, int rank, int ranks, Inputs inputs) {
    interface Inputs {
        long at(int rank, int index);
    }

    void check(TypedBuffer result) {
        MemorySegment values = result.segment();
        for (int index = 0; benchmarkCase.operation().givesResultTo(rank, ranks) && index < result.count(); index++) {
            double actual = benchmarkCase.element().get(values, index);
            if (isWritten(index) && actual != (double) expected(index)) {
                throw CommandException.failure("%s of %s bytes gave %s at index %s, where %s is right"
                        .formatted(
                                benchmarkCase.operation().label(),
                                benchmarkCase.bytes(),
                                actual,
                                index,
                                expected(index)));
            }
        }
    }

    private boolean isWritten(int index) {
        TimedOperation operation = benchmarkCase.operation();
        int count = benchmarkCase.count();
        return operation.isCollective() || index % count < Workload.lengthOf(operation, count, index / count);
    }

    private long expected(int index) {
        int count = benchmarkCase.count();
        return switch (benchmarkCase.operation()) {
            case BARRIER -> throw new IllegalStateException("A barrier has no result");
            case BROADCAST -> inputs.at(TimedOperation.ROOT, index);
            case SCATTER, SCATTER_V -> inputs.at(TimedOperation.ROOT, rank * count + index);
            case GATHER, GATHER_V, ALL_GATHER, ALL_GATHER_V -> inputs.at(index / count, index % count);
            case ALL_TO_ALL, ALL_TO_ALL_V -> inputs.at(index / count, rank * count + index % count);
            case PINGPONG, EXCHANGE, STREAM -> inputs.at(Workload.peerOf(rank, ranks), index);
            case REDUCE, ALL_REDUCE, VARIED, LAYERS, LATE -> sum(ranks, index);
            case REDUCE_SCATTER, REDUCE_SCATTER_V -> sum(ranks, rank * count + index);
            case SCAN -> sum(rank + 1, index);
            case EXCLUSIVE_SCAN -> sum(rank, index);
        };
    }

    private long sum(int sources, int index) {
        long sum = 0;
        for (int source = 0; source < sources; source++) {
            sum += inputs.at(source, index);
        }
        return sum;
    }
}
