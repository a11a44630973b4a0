package dev.collectives.app.tune;

import dev.collectives.CollectiveTemplate;
import dev.collectives.app.timing.BenchmarkCase;
import dev.collectives.app.timing.BufferLocation;
import dev.collectives.app.timing.CallTimer;
import dev.collectives.app.timing.JitWarmUp;
import dev.collectives.app.timing.TimedOperation;
import dev.collectives.internal.tooling.Tuner;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/** Times all algorithms of one operation. They run in turns, so that noise affects them equally. */
final class AlgorithmBenchmark {
    private static final int PASSES = 21;
    private static final double TURN_MICROS = 4_000;
    private static final int OUTLIERS = 3;
    private static final int MIN_CALLS = 3;
    private static final long LARGE_BYTES = 256 << 10;

    private final CollectiveTemplate world;
    private final TimedOperation operation;
    private final Map<String, CollectiveTemplate> algorithms;

    /** Algorithms with equal plans share one view, which is timed once. */
    private final List<CollectiveTemplate> candidates;

    AlgorithmBenchmark(CollectiveTemplate world, TimedOperation operation) {
        this.world = world;
        this.operation = operation;
        algorithms = new Tuner(world).algorithms(operation.planOperation());
        candidates = algorithms.values().stream().distinct().toList();
    }

    /** Returns each algorithm's time in microseconds. All ranks get the same result. */
    Map<String, Double> run(long bytes) throws InterruptedException {
        double[][] turns = new double[candidates.size()][PASSES];
        try (CallTimer timer = new CallTimer(world, BenchmarkCase.of(operation, bytes), BufferLocation.HEAP)) {
            // Each size runs different code, so it needs a warm-up of its own.
            new JitWarmUp(world)
                    .untilCompiled(() -> candidates.forEach(
                            candidate -> timer.medianMicros(candidate, bytes < LARGE_BYTES ? 50 : 1)));
            int[] calls = candidates.stream()
                    .mapToInt(candidate ->
                            Math.max(MIN_CALLS, (int) (TURN_MICROS / (2 * timer.medianMicros(candidate, MIN_CALLS)))))
                    .toArray();
            for (int pass = 0; pass < PASSES; pass++) {
                for (int i = 0; i < candidates.size(); i++) {
                    // If ranks outnumber cores, the pause lets the scheduler place them afresh.
                    Thread.sleep(1);
                    turns[i][pass] = timer.medianMicros(candidates.get(i), calls[i]);
                }
            }
        }

        Map<String, Double> micros = new LinkedHashMap<>();
        algorithms.forEach((algorithm, candidate) ->
                micros.put(algorithm, trimmedGeometricMean(turns[candidates.indexOf(candidate)])));
        return micros;
    }

    /** The turns' times often form two clusters, and a median would jump between them. */
    private static double trimmedGeometricMean(double[] turns) {
        return Math.exp(DoubleStream.of(turns)
                .sorted()
                .skip(OUTLIERS)
                .limit(turns.length - 2L * OUTLIERS)
                .map(Math::log)
                .average()
                .orElseThrow());
    }
}
