package dev.collectives.app.timing;

import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.tooling.VectorLoops;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Brings the JIT to the state of a long-running service. Ranks agree on each step, so that all make the same calls. */
public final class JitWarmUp {
    private static final Duration BURST = Duration.ofMillis(100);
    private static final Duration PAUSE = Duration.ofMillis(40);
    private static final int QUIET_BURSTS = 2;
    private static final int MAX_BURSTS = 15;
    private static final int MAX_PAUSES = 50;
    private static final int MAX_ATTEMPTS = 3;

    private static final List<Integer> MIXED_COUNTS = List.of(1, 128, 8192);
    private static final List<ReduceOp> MIXED_OPERATORS =
            List.of(ReduceOp.SUM, ReduceOp.PROD, ReduceOp.MIN, ReduceOp.MAX);

    private final CollectiveTemplate world;
    private final CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();

    public JitWarmUp(CollectiveTemplate world) {
        this.world = world;
        VectorLoops.compileAtFirstUse();
    }

    /**
     * Calls with a mix of types, operators and kinds of memory. Code that the JIT has compiled for only one of each
     * would be faster than what users see.
     */
    public void runMixedCalls(List<TimedOperation> operations) throws InterruptedException {
        List<Runnable> releases = new ArrayList<>();
        try {
            List<Runnable> calls = mixedCalls(operations, releases);
            untilCompiled(() -> calls.forEach(Runnable::run));
        } finally {
            releases.forEach(Runnable::run);
        }
    }

    private List<Runnable> mixedCalls(List<TimedOperation> operations, List<Runnable> releases) {
        List<Runnable> calls = new ArrayList<>();
        for (int count : MIXED_COUNTS) {
            addReductions(calls, TypedBuffer.of(new int[count]), TypedBuffer.of(new int[count]));
            addReductions(calls, TypedBuffer.of(new long[count]), TypedBuffer.of(new long[count]));
            addReductions(calls, TypedBuffer.of(new float[count]), TypedBuffer.of(new float[count]));
            addReductions(calls, TypedBuffer.of(new double[count]), TypedBuffer.of(new double[count]));
            for (BufferLocation memory : List.of(BufferLocation.NATIVE, BufferLocation.SHARED)) {
                BufferLocation.FillableBuffer in = memory.allocate(world, ElementType.DOUBLE, count);
                BufferLocation.FillableBuffer out = memory.allocate(world, ElementType.DOUBLE, count);
                releases.addAll(List.of(in::close, out::close));
                for (DataType type : List.of(DataType.INT32, DataType.INT64, DataType.FLOAT32, DataType.FLOAT64)) {
                    addReductions(calls, in.buffer().as(type), out.buffer().as(type));
                }
            }
            for (BufferLocation memory : List.of(BufferLocation.HEAP, BufferLocation.NATIVE, BufferLocation.SHARED)) {
                for (TimedOperation operation : operations) {
                    if (operation == TimedOperation.LATE || (operation.isAsync() && memory == BufferLocation.NATIVE)) {
                        continue;
                    }
                    CallTimer timer =
                            new CallTimer(world, BenchmarkCase.of(operation, (long) count * Double.BYTES), memory);
                    releases.add(timer::close);
                    calls.add(() -> timer.run(4));
                }
            }
        }
        return calls;
    }

    private void addReductions(List<Runnable> calls, TypedBuffer in, TypedBuffer out) {
        MIXED_OPERATORS.forEach(operator -> calls.add(() -> world.allReduce(in, out, operator)));
    }

    /** Repeats the calls in bursts until they cause no more compilation on any rank. */
    public void untilCompiled(Runnable calls) throws InterruptedException {
        untilCompiled(calls, QUIET_BURSTS);
    }

    public void untilCompiled(Runnable calls, int quietBursts) throws InterruptedException {
        for (int burst = 0, quiet = 0; burst < MAX_BURSTS && quiet < quietBursts; burst++) {
            long compiling = compiler.getTotalCompilationTime();
            long end = System.nanoTime() + BURST.toNanos();
            do {
                calls.run();
            } while (onAnyRank(System.nanoTime() - end < 0));
            letCompilersFinish();
            quiet = onAnyRank(compiler.getTotalCompilationTime() - compiling > 1) ? 0 : quiet + 1;
        }
    }

    /** Repeats a run during which some rank's JIT was busy, because the compiler took a core from the measurement. */
    public <T> T withoutCompiling(Supplier<T> run) throws InterruptedException {
        for (int attempt = 1; ; attempt++) {
            long compiling = compiler.getTotalCompilationTime();
            long start = System.nanoTime();
            T result = run.get();
            long millis = Duration.ofNanos(System.nanoTime() - start).toMillis();
            letCompilersFinish();
            if (!onAnyRank(compiler.getTotalCompilationTime() - compiling > millis / 10) || attempt == MAX_ATTEMPTS) {
                return result;
            }
        }
    }

    /**
     * Sleeps while any rank's process still uses a core. Ranks that wait in a call spin, and would starve the
     * compilers.
     */
    private void letCompilersFinish() throws InterruptedException {
        boolean busy = true;
        for (int pause = 0; pause < MAX_PAUSES && busy; pause++) {
            Duration before = processorTime();
            Thread.sleep(PAUSE);
            busy = onAnyRank(processorTime().minus(before).compareTo(PAUSE.dividedBy(2)) >= 0);
        }
    }

    private static Duration processorTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    }

    private boolean onAnyRank(boolean condition) {
        return world.allReduce(condition ? 1 : 0, ReduceOp.MAX) == 1;
    }
}
