package dev.collectives.app.tune;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.app.timing.JitWarmUp;
import dev.collectives.app.timing.TimedOperation;
import dev.collectives.internal.tooling.Tuner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** How the algorithm that a world chooses for one call compares with the best. */
record ChoiceCheck(
        String op, int ranks, long bytes, String chosen, double chosenMicros, String best, double bestMicros) {
    private static final List<TimedOperation> OPERATIONS = List.of(TimedOperation.ALL_REDUCE, TimedOperation.BROADCAST);

    /** Every second size lies between those that {@link Calibration} measures, so that interpolation is checked too. */
    private static final List<Long> SIZES =
            List.of(8L, 256L, 1024L, 8192L, 65_536L, 512L << 10, 1L << 20, 8L << 20, 16L << 20);

    /** Checks every operation and size. All ranks get the same result. */
    static List<ChoiceCheck> allOf(CollectiveTemplate world) throws InterruptedException {
        new JitWarmUp(world).runMixedCalls(OPERATIONS);
        Tuner tuner = new Tuner(world);
        List<ChoiceCheck> choices = new ArrayList<>();
        for (TimedOperation operation : OPERATIONS) {
            AlgorithmBenchmark benchmark = new AlgorithmBenchmark(world, operation);
            for (long bytes : SIZES) {
                Map<String, Double> micros = benchmark.run(bytes);
                String chosen = tuner.chosen(operation.planOperation(), bytes);
                Map.Entry<String, Double> best = Collections.min(micros.entrySet(), Map.Entry.comparingByValue());
                choices.add(new ChoiceCheck(
                        operation.label(),
                        world.size(),
                        bytes,
                        chosen,
                        requireNonNull(micros.get(chosen)),
                        best.getKey(),
                        best.getValue()));
            }
        }
        return choices;
    }

    String line() {
        return String.format(
                Locale.ROOT,
                "%-10s %5d ranks %9d bytes  %-21s %10.2f us  best %-21s %10.2f us  ratio %.2f",
                op,
                ranks,
                bytes,
                chosen,
                chosenMicros,
                best,
                bestMicros,
                chosenMicros / bestMicros);
    }
}
