package dev.collectives.app.bench;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.app.bench.Memory.Doubles;
import dev.collectives.app.cli.CommandException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** One case on one rank: its buffers, its timed calls, and the check of their results. */
final class Trial implements AutoCloseable {
    /** What each rank has put at each index of its input. */
    private interface Inputs {
        double at(int rank, int index);
    }

    private final CollectiveTemplate world;
    private final Case measured;
    private final Operation operation;
    private final int rank;
    private final Doubles in;
    private final Doubles out;
    private final long[] nanos;

    Trial(CollectiveTemplate world, Case measured, Memory memory) {
        this.world = world;
        this.measured = measured;
        operation = measured.operation();
        rank = world.rank();
        in = memory.allocate(world, measured.count() * operation.inputBlocks(world.size()));
        out = memory.allocate(world, measured.count() * operation.outputBlocks(world.size()));
        nanos = new long[measured.rounds()];
    }

    /** Makes calls and keeps their times. Warming up runs this same loop. */
    void run(int rounds) {
        run(world, rounds);
    }

    /** The slowest rank's median, of calls through a view of the world. */
    double medianMicros(CollectiveTemplate caller, int wanted) {
        int rounds = Math.min(wanted, nanos.length);
        run(caller, rounds);
        Arrays.sort(nanos, 0, rounds);
        return world.allReduce(nanos[rounds / 2] / 1e3, ReduceOp.MAX);
    }

    private void run(CollectiveTemplate caller, int rounds) {
        for (int round = 0; round < rounds; round++) {
            nanos[round] = round(caller, round);
        }
    }

    /** An untouched input would stay in the reader's cache, and flatter a read without a copy. */
    private long round(CollectiveTemplate caller, int round) {
        in.fill(round + rank);
        world.barrier();
        return timeCall(caller, in.buffer(), out.buffer());
    }

    private long timeCall(CollectiveTemplate caller, TypedBuffer input, TypedBuffer output) {
        long start = System.nanoTime();
        operation.call(caller, input, output);
        return System.nanoTime() - start;
    }

    /** Times the case, and gives the figures of the slowest rank. */
    Measurement measure() {
        int rounds = nanos.length;
        run(rounds / 2);
        run(rounds);
        check((source, _) -> rounds - 1 + source);
        Arrays.sort(nanos);
        double[] micros = {nanos[rounds / 2] / 1e3, nanos[rounds * 99 / 100] / 1e3};
        world.allReduce(micros, ReduceOp.MAX);
        checkPlaces();
        double busBytes = measured.bytes() * operation.busBlocks(world.size());
        return new Measurement(operation.label(), measured.bytes(), micros[0], micros[1], busBytes / micros[0] / 1e3);
    }

    /** The timed inputs are the same at every index, so they cannot show an element in the wrong place. */
    private void checkPlaces() {
        int ranks = world.size();
        Inputs distinct = (source, index) -> (double) index * ranks + source;
        MemorySegment input = in.buffer().segment();
        for (int index = 0; index < in.buffer().count(); index++) {
            input.setAtIndex(JAVA_DOUBLE, index, distinct.at(rank, index));
        }
        out.fill(Double.NaN);
        operation.call(world, in.buffer(), out.buffer());
        check(distinct);
    }

    private void check(Inputs inputs) {
        TypedBuffer result = (operation == Operation.BROADCAST && rank == Operation.ROOT ? in : out).buffer();
        MemorySegment values = result.segment();
        int ranks = world.size();
        for (int index = 0; index < result.count(); index++) {
            double actual = values.getAtIndex(JAVA_DOUBLE, index);
            double expected = expected(inputs, ranks, index);
            if (actual != expected) {
                throw CommandException.failure("%s of %s bytes gave %s at index %s, where %s is right"
                        .formatted(operation.label(), measured.bytes(), actual, index, expected));
            }
        }
    }

    private double expected(Inputs inputs, int ranks, int index) {
        int count = measured.count();
        return switch (operation) {
            case BARRIER -> throw new IllegalStateException("A barrier has no result");
            case BROADCAST -> inputs.at(Operation.ROOT, index);
            case ALLGATHER -> inputs.at(index / count, index % count);
            case ALLTOALL -> inputs.at(index / count, rank * count + index % count);
            case ALLREDUCE -> {
                double sum = 0;
                for (int source = 0; source < ranks; source++) {
                    sum += inputs.at(source, index);
                }
                yield sum;
            }
        };
    }

    @Override
    public void close() {
        in.close();
        out.close();
    }
}
