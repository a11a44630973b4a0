package dev.collectives.example.spark;

import dev.collectives.ReduceOp;
import dev.collectives.spark.SparkCollectives;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/**
 * Times 20 steps of gradient descent on a million weights, with an allreduce and with {@code treeAggregate}, in turns.
 * The allreduce goes first, so the first turn charges it with starting the library in each executor. The aggregation
 * is timed as it is usually written, with a vector of zeros, and tuned, with an empty one that tasks need not be sent.
 */
public final class VersusTreeAggregate {
    private static final int WEIGHTS = 1_000_000;
    private static final int STEPS = 20;
    private static final int ROWS = 2000;
    private static final int FEATURES = 50;
    private static final int PARTITIONS = 2;
    private static final int TURNS = 3;

    private VersusTreeAggregate() {}

    @SuppressWarnings("ArrayRecordComponent") // Only the weights are compared.
    private record Timed(double[] weights, double seconds) {
        static Timed of(Supplier<double[]> training) {
            long start = System.nanoTime();
            return new Timed(training.get(), (double) (System.nanoTime() - start) / 1e9);
        }
    }

    public static void main(String[] args) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("versus-tree-aggregate"))) {
            JavaRDD<int[]> rows = spark.parallelize(
                            IntStream.range(0, ROWS).boxed().toList(), PARTITIONS)
                    .map(row ->
                            new SplittableRandom(row).ints(FEATURES, 0, WEIGHTS).toArray());
            // Both executors must be up, and have run a task, before either way is timed.
            SparkCollectives.mapPartitions(rows, (_, partition) -> partition);
            rows.cache().count();
            System.out.println("turn  allreduce s  treeAggregate s  ratio  tuned s  ratio");
            for (int turn = 1; turn <= TURNS; turn++) {
                Timed ours = Timed.of(() -> withAllReduce(rows));
                Timed usual = Timed.of(() -> withTreeAggregate(spark, rows, new double[WEIGHTS]));
                Timed tuned = Timed.of(() -> withTreeAggregate(spark, rows, new double[0]));
                if (!Arrays.equals(ours.weights, usual.weights) || !Arrays.equals(ours.weights, tuned.weights)) {
                    throw new IllegalStateException("The allreduce and treeAggregate give different weights");
                }
                System.out.printf(
                        Locale.ROOT,
                        "%4d %12.2f %16.2f %6.1f %8.2f %6.1f%n",
                        turn,
                        ours.seconds,
                        usual.seconds,
                        usual.seconds / ours.seconds,
                        tuned.seconds,
                        tuned.seconds / ours.seconds);
            }
        }
    }

    private static double[] initialWeights() {
        return new SplittableRandom(1).doubles(WEIGHTS, -0.01, 0.01).toArray();
    }

    private static double[] withAllReduce(JavaRDD<int[]> rows) {
        return SparkCollectives.<int[], double[]>mapPartitions(rows, (world, partition) -> {
                    List<int[]> own = new ArrayList<>();
                    partition.forEachRemaining(own::add);
                    double[] weights = initialWeights();
                    double[] gradient = new double[WEIGHTS];
                    for (int step = 0; step < STEPS; step++) {
                        Arrays.fill(gradient, 0);
                        own.forEach(row -> addGradient(gradient, weights, row));
                        world.allReduce(gradient, ReduceOp.SUM);
                        add(weights, gradient, -1.0 / FEATURES);
                    }
                    return List.of(weights)
                            .subList(0, world.rank() == 0 ? 1 : 0)
                            .iterator();
                })
                .first();
    }

    private static double[] withTreeAggregate(JavaSparkContext spark, JavaRDD<int[]> rows, double[] zero) {
        double[] weights = initialWeights();
        for (int step = 0; step < STEPS; step++) {
            Broadcast<double[]> current = spark.broadcast(weights.clone());

            double[] gradient = rows.treeAggregate(
                    zero,
                    (sum, row) -> addGradient(sum.length == 0 ? new double[WEIGHTS] : sum, current.value(), row),
                    (left, right) -> left.length == 0 ? right : add(left, right, 1));
            current.destroy(false);
            add(weights, gradient, -1.0 / FEATURES);
        }
        return weights;
    }

    /** A row lists its features that are 1. The loss is the squared difference between their weights' sum and 1. */
    private static double[] addGradient(double[] gradient, double[] weights, int[] row) {
        double error = -1;
        for (int feature : row) {
            error += weights[feature];
        }
        for (int feature : row) {
            gradient[feature] += error / 2;
        }
        return gradient;
    }

    private static double[] add(double[] sum, double[] term, double factor) {
        for (int i = 0; i < term.length; i++) {
            sum[i] += factor * term[i];
        }
        return sum;
    }
}
