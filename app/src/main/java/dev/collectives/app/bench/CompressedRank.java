package dev.collectives.app.bench;

import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.app.rank.RankProgram;
import dev.collectives.app.timing.JitWarmUp;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** One rank of the benchmark that compares compressed sums of Gaussian floats with plain ones. Rank 0 reports. */
final class CompressedRank implements RankProgram<CompressedRank.Task> {
    static final Task TASK = new Task(1 << 20, 15);

    private static final List<ReduceOp> OPERATORS = List.of(
            ReduceOp.SUM,
            ReduceOp.SUM.compressed(DataType.BFLOAT16),
            ReduceOp.SUM.compressed(DataType.FLOAT16),
            ReduceOp.SUM.compressed(DataType.INT8));

    record Task(int count, int rounds) {}

    private final CollectiveTemplate world;

    CompressedRank(CollectiveTemplate world) {
        this.world = world;
    }

    @Override
    public void run(Task task, PrintWriter out) throws InterruptedException {
        SplittableRandom random = new SplittableRandom(world.rank());
        float[] terms = new float[task.count];
        double[] exact = new double[task.count];
        for (int i = 0; i < task.count; i++) {
            exact[i] = terms[i] = (float) random.nextGaussian();
        }
        world.allReduce(exact, ReduceOp.SUM);
        float[] sums = new float[task.count];
        StringBuilder table = new StringBuilder(
                "%-26s %10s %6s %14s%n".formatted("operator", "median ms", "ratio", "relative error"));
        double plain = 0;
        for (ReduceOp op : OPERATORS) {
            Runnable call = () -> world.allReduce(TypedBuffer.of(terms), TypedBuffer.of(sums), op);
            new JitWarmUp(world).untilCompiled(call, 1);
            double millis = medianMillis(call, task.rounds);
            plain = plain == 0 ? millis : plain;
            table.append(String.format(
                    Locale.ROOT,
                    "%-26s %10.2f %6.2f %14.5f%n",
                    op,
                    millis,
                    millis / plain,
                    relativeError(sums, exact)));
        }
        if (world.rank() == 0) {
            out.format("%s", table);
        }
    }

    private double medianMillis(Runnable call, int rounds) {
        long[] nanos = new long[rounds];
        for (int round = 0; round < rounds; round++) {
            world.barrier();
            long start = System.nanoTime();
            call.run();
            nanos[round] = System.nanoTime() - start;
        }
        world.allReduce(nanos, ReduceOp.MAX);
        Arrays.sort(nanos);
        return nanos[rounds / 2] / 1e6;
    }

    private static double relativeError(float[] actual, double[] exact) {
        double errors = 0;
        double norm = 0;
        for (int i = 0; i < exact.length; i++) {
            errors += (actual[i] - exact[i]) * (actual[i] - exact[i]);
            norm += exact[i] * exact[i];
        }
        return Math.sqrt(errors / norm);
    }
}
