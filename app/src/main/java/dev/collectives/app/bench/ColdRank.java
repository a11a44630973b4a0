package dev.collectives.app.bench;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.app.rank.RankProgram;
import dev.collectives.app.timing.BenchmarkCase;
import dev.collectives.app.timing.BufferLocation;
import dev.collectives.app.timing.CallTimer;
import dev.collectives.app.timing.JitWarmUp;
import dev.collectives.app.timing.TimedOperation;
import java.io.PrintWriter;
import java.util.Locale;

/** One rank of the benchmark that compares a new JVM's first allreduces with warm ones. Rank 0 reports. */
final class ColdRank implements RankProgram<ColdRank.Task> {
    static final Task TASK = new Task(100, 1 << 20);

    record Task(int calls, int bytes) {}

    private final CollectiveTemplate world;

    ColdRank(CollectiveTemplate world) {
        this.world = world;
    }

    @Override
    public void run(Task task, PrintWriter out) throws InterruptedException {
        try (CallTimer timer =
                new CallTimer(world, BenchmarkCase.of(TimedOperation.ALL_REDUCE, task.bytes), BufferLocation.HEAP)) {
            double cold = world.allReduce(timer.meanMicros(task.calls), ReduceOp.MAX);
            JitWarmUp warmUp = new JitWarmUp(world);
            warmUp.untilCompiled(() -> timer.run(task.calls));
            double warm = warmUp.withoutCompiling(timer::measure).medianMicros();
            if (world.rank() == 0) {
                out.format("%12s %12s %8s%n", "cold us", "warm us", "ratio");
                out.format(Locale.ROOT, "%12.1f %12.1f %8.2f%n", cold, warm, cold / warm);
            }
        }
    }
}
