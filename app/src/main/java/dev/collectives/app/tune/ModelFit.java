package dev.collectives.app.tune;

import dev.collectives.internal.cost.CostModel;
import dev.collectives.plan.Cost;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Fits a {@link CostModel} to timings, for the groups that were not measured. */
final class ModelFit {
    private static final int ITERATIONS = 20;

    /** Each call's rounds, messages, bytes moved and bytes reduced, over its time. The right figures make each add up to 1. */
    private final List<double[]> samples = new ArrayList<>();

    void add(Cost cost, long bytes, double nanos) {
        samples.add(DoubleStream.of(
                        cost.rounds(), cost.messages(), cost.moved() * (double) bytes, cost.reduced() * (double) bytes)
                .map(amount -> amount / nanos)
                .toArray());
    }

    /**
     * Least squares by multiplicative steps. No figure can turn negative, and those that the samples cannot tell apart keep
     * the proportions that they start with.
     */
    CostModel from(CostModel start) {
        double[] figures = {start.perRound(), start.perMessage(), start.perByteMoved(), start.perByteReduced()};
        for (int iteration = 0; iteration < ITERATIONS; iteration++) {
            double[] before = figures.clone();
            Arrays.setAll(figures, i -> {
                double predicted = samples.stream()
                        .mapToDouble(sample -> sample[i] * dot(sample, before))
                        .sum();
                return predicted == 0
                        ? before[i]
                        : before[i]
                                * samples.stream()
                                        .mapToDouble(sample -> sample[i])
                                        .sum()
                                / predicted;
            });
        }
        return new CostModel(figures[0], figures[1], figures[2], figures[3]);
    }

    private static double dot(double[] a, double[] b) {
        return IntStream.range(0, a.length).mapToDouble(i -> a[i] * b[i]).sum();
    }
}
