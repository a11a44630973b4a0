package dev.collectives.app.example;

import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Trains a classifier by gradient descent, with a share of the rows on each rank. The gradient is computed a bucket at a
 * time, and each bucket is summed over the ranks while the next is being computed.
 */
final class LogisticRegression {
    static final int ROWS = 4000;
    static final int FEATURES = 64;
    static final double RATE = 2;

    private static final int STEPS = 50;
    private static final int BUCKET = 16;

    private LogisticRegression() {}

    static double[] row(int index) {
        return new SplittableRandom(index).doubles(FEATURES, -1, 1).toArray();
    }

    static int label(double[] row) {
        return row[0] - row[FEATURES - 1] > 0 ? 1 : 0;
    }

    static double probability(double[] weights, double[] row) {
        return 1
                / (1
                        + Math.exp(-IntStream.range(0, FEATURES)
                                .mapToDouble(i -> weights[i] * row[i])
                                .sum()));
    }

    static double[] train(CollectiveTemplate world, int steps) {
        double[][] rows = IntStream.range(0, ROWS)
                .filter(index -> index % world.size() == world.rank())
                .mapToObj(LogisticRegression::row)
                .toArray(double[][]::new);
        double[] weights = new double[FEATURES];
        double[] gradient = new double[FEATURES];
        for (int step = 0; step < steps; step++) {
            double[] errors = Stream.of(rows)
                    .mapToDouble(row -> probability(weights, row) - label(row))
                    .toArray();
            List<CollectiveRequest> sums = new ArrayList<>();
            for (int first = 0; first < FEATURES; first += BUCKET) {
                IntStream.range(first, first + BUCKET)
                        .forEach(feature -> gradient[feature] = IntStream.range(0, rows.length)
                                .mapToDouble(i -> errors[i] * rows[i][feature])
                                .sum());
                TypedBuffer bucket = TypedBuffer.of(gradient).slice(first, BUCKET);
                sums.add(world.async().allReduce(bucket, bucket, ReduceOp.SUM));
            }
            sums.forEach(CollectiveRequest::await);
            Arrays.setAll(weights, feature -> weights[feature] - RATE * gradient[feature] / ROWS);
        }
        return weights;
    }

    static String run(CollectiveTemplate world) {
        double[] weights = train(world, STEPS);
        long right = IntStream.range(ROWS, ROWS + 1000)
                .mapToObj(LogisticRegression::row)
                .filter(row -> Math.round(probability(weights, row)) == label(row))
                .count();
        return right + " of 1000 unseen rows are classified right";
    }
}
