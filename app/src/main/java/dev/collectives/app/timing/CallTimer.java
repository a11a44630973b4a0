package dev.collectives.app.timing;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.Layout;
import dev.collectives.PersistentCollective;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Times one benchmark case on one rank. It owns the buffers and checks the calls' results. */
public final class CallTimer implements AutoCloseable {
    /**
     * Inputs repeat after this many rounds or indexes, so that sums of floats stay exact. The period is prime, so that
     * it does not line up with the usual block lengths.
     */
    private static final int INPUT_PERIOD = 4093;

    private final CollectiveTemplate world;
    private final BenchmarkCase benchmarkCase;
    private final TimedOperation operation;
    private final int rank;
    private final BufferLocation.FillableBuffer in;
    private final BufferLocation.FillableBuffer out;
    private final Layout blocks;
    private final long[] nanos;

    /** The buffer that is passed as the call's input. In a broadcast, ranks other than the root pass their output. */
    private final BufferLocation.FillableBuffer source;

    private final TypedBuffer data;
    private final TypedBuffer result;

    /** Whether device memory is copied to the host before each call and back after it, as a user could do by hand. */
    private final boolean copies;

    private final @Nullable Workload workload;
    private @Nullable PersistentCollective prepared;
    private @Nullable HazelcastAllReduce baseline;

    public CallTimer(CollectiveTemplate world, BenchmarkCase benchmarkCase, BufferLocation memory) {
        this(world, benchmarkCase, memory, false);
    }

    public CallTimer(CollectiveTemplate world, BenchmarkCase benchmarkCase, BufferLocation memory, boolean copies) {
        this.copies = copies;
        this.world = world;
        this.benchmarkCase = benchmarkCase;
        operation = benchmarkCase.operation();
        rank = world.rank();
        in = memory.allocate(
                world, benchmarkCase.element(), benchmarkCase.count() * operation.inputBlocks(world.size()));
        try {
            out = memory.allocate(
                    world, benchmarkCase.element(), benchmarkCase.count() * operation.outputBlocks(world.size()));
        } catch (RuntimeException | Error e) {
            in.close();
            throw e;
        }
        blocks = Layout.of(
                LongStream.generate(benchmarkCase::count).limit(world.size()).toArray());
        source = operation == TimedOperation.BROADCAST && rank != TimedOperation.ROOT ? out : in;
        data = copies ? source.buffer() : source.operand();
        result = copies ? out.buffer() : out.operand();
        nanos = new long[benchmarkCase.rounds()];
        workload = operation.isCollective() ? null : new Workload(benchmarkCase, rank, world.size(), data, result);
        if (benchmarkCase.form() == CallMode.PERSISTENT) {
            prepared = operation.prepare(world.persistent(), data, result, blocks);
        } else if (benchmarkCase.form() == CallMode.HAZELCAST) {
            baseline = new HazelcastAllReduce(world);
        }
    }

    /**
     * Makes calls and records their times. Warm-up uses this loop too, so that the JIT compiles the code that is timed.
     */
    public void run(int rounds) {
        run(world, rounds);
    }

    /** Returns this rank's mean. */
    public double meanMicros(int rounds) {
        run(rounds);
        return (double) Arrays.stream(nanos, 0, rounds).sum() / rounds / 1e3;
    }

    /** Returns the slowest rank's median. Calls go through {@code caller}, which must be a view of the same group. */
    public double medianMicros(CollectiveTemplate caller, int wanted) {
        int rounds = Math.min(wanted, nanos.length);
        run(caller, rounds);
        Arrays.sort(nanos, 0, rounds);
        return world.allReduce(nanos[rounds / 2] / 1e3, ReduceOp.MAX);
    }

    /** Times the case, checks the results and returns the slowest rank's figures. */
    public Measurement measure() {
        return measure(nanos.length);
    }

    /** Measures with at most as many rounds as the case has. */
    public Measurement measure(int rounds) {
        run(rounds / 2);
        run(rounds);
        check((source, _) -> (rounds - 1) % INPUT_PERIOD + source);
        Arrays.sort(nanos, 0, rounds);
        double[] micros = {nanos[rounds / 2] / 1e3, nanos[rounds * 99 / 100] / 1e3};
        world.allReduce(micros, ReduceOp.MAX);
        checkElementPositions();
        double busBytes = benchmarkCase.bytes() * operation.busBlocks(world.size());
        return new Measurement(
                operation.label() + (copies ? "-copied" : ""),
                benchmarkCase.bytes(),
                micros[0],
                micros[1],
                busBytes / micros[0] / 1e3);
    }

    private void run(CollectiveTemplate caller, int rounds) {
        for (int round = 0; round < rounds; round++) {
            nanos[round] = round(caller, round);
        }
    }

    /** Rewrites the input first. Otherwise it would stay in the reader's cache, and zero-copy would look too fast. */
    private long round(CollectiveTemplate caller, int round) {
        in.fill(round % INPUT_PERIOD + rank);
        world.barrier();
        return timeCall(caller);
    }

    private long timeCall(CollectiveTemplate caller) {
        if (workload != null) {
            return workload.time(caller);
        }
        long start = System.nanoTime();
        if (copies && !source.equals(out)) {
            in.download();
        }
        switch (benchmarkCase.form()) {
            case BLOCKING -> operation.call(caller, data, result, blocks);
            case ASYNC ->
                operation.prepare(caller.async(), data, result, blocks).await();
            case PERSISTENT -> {
                requireNonNull(prepared).start();
                prepared.await();
            }
            case HAZELCAST -> requireNonNull(baseline).sum(data, result);
        }
        if (copies
                && operation.givesResultTo(rank, world.size())
                && (operation != TimedOperation.BROADCAST || source.equals(out))) {
            out.upload();
        }
        return System.nanoTime() - start;
    }

    /**
     * Makes one more call whose elements differ by index. The timed inputs do not, so they cannot reveal a misplaced
     * element.
     */
    private void checkElementPositions() {
        ExpectedResults.Inputs distinct = (source, index) -> index % INPUT_PERIOD + 7L * source;
        MemorySegment input = in.buffer().segment();
        for (int index = 0; index < in.buffer().count(); index++) {
            benchmarkCase.element().set(input, index, distinct.at(rank, index));
        }
        in.upload();
        out.fill(Integer.MAX_VALUE);
        timeCall(world);
        check(distinct);
    }

    private void check(ExpectedResults.Inputs inputs) {
        BufferLocation.FillableBuffer checked = operation == TimedOperation.BROADCAST ? source : out;
        checked.download();
        new ExpectedResults(benchmarkCase, rank, world.size(), inputs).check(checked.buffer());
    }

    @Override
    public void close() {
        if (prepared != null) {
            prepared.close();
        }
        if (baseline != null) {
            baseline.close();
        }
        in.close();
        out.close();
    }
}
