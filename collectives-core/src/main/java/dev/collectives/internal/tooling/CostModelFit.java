package dev.collectives.internal.tooling;

import dev.collectives.internal.cost.CostModel;
import dev.collectives.plan.Cost;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Fits a {@link CostModel} to timings, for the groups that were not measured. */
final class CostModelFit {
    private static final int ITERATIONS = 20;

    /**
     * Each sample is a call's rounds, messages, bytes moved and bytes reduced, divided by its time. For a perfect
     * model, the dot product of its coefficients with every sample is 1.
     */
    private final List<double[]> samples = new ArrayList<>();

    void add(Cost cost, long bytes, double nanos) {
        samples.add(DoubleStream.of(
                        cost.rounds(), cost.messages(), cost.moved() * (double) bytes, cost.reduced() * (double) bytes)
                .map(amount -> amount / nanos)
                .toArray());
    }

    /**
     * Fits by least squares with multiplicative updates. No coefficient can turn negative, and those that the samples
     * cannot tell apart keep their initial proportions.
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
