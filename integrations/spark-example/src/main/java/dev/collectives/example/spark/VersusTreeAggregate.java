package dev.collectives.example.spark;

import dev.collectives.ReduceOp;
import dev.collectives.spark.SparkCollectives;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/**
 * Times 20 steps of gradient descent on a million weights, with an allreduce and with {@code treeAggregate}, in turns.
 * The allreduce goes first, so the first turn charges it with starting the library in each executor.
 */
public final class VersusTreeAggregate {
    private static final int WEIGHTS = 1_000_000;
    private static final int STEPS = 20;
    private static final int ROWS = 2000;
    private static final int FEATURES = 50;
    private static final int PARTITIONS = 2;
    private static final int TURNS = 3;

    private VersusTreeAggregate() {}

    public static void main(String[] args) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("versus-tree-aggregate"))) {
            JavaRDD<int[]> rows = spark.parallelize(
                            IntStream.range(0, ROWS).boxed().toList(), PARTITIONS)
                    .map(row ->
                            new SplittableRandom(row).ints(FEATURES, 0, WEIGHTS).toArray());
            // Both executors must be up, and have run a task, before either way is timed.
            SparkCollectives.mapPartitions(rows, (_, partition) -> partition);
            rows.cache().count();
            System.out.printf(
                    "%4s %12s %16s %6s %11s%n", "turn", "allreduce s", "treeAggregate s", "ratio", "difference");
            for (int turn = 1; turn <= TURNS; turn++) {
                long start = System.nanoTime();
                double[] ours = withAllReduce(rows);
                long between = System.nanoTime();
                double[] theirs = withTreeAggregate(spark, rows);
                double ourSeconds = (double) (between - start) / 1e9;
                double theirSeconds = (double) (System.nanoTime() - between) / 1e9;
                double difference = IntStream.range(0, WEIGHTS)
                        .mapToDouble(i -> Math.abs(ours[i] - theirs[i]))
                        .max()
                        .orElseThrow();
                System.out.printf(
                        Locale.ROOT,
                        "%4d %12.2f %16.2f %6.1f %11.1e%n",
                        turn,
                        ourSeconds,
                        theirSeconds,
                        theirSeconds / ourSeconds,
                        difference);
                if (!(difference < 1e-12)) {
                    throw new IllegalStateException("The two ways give different weights");
                }
            }
        }
    }

    private static double[] withAllReduce(JavaRDD<int[]> rows) {
        return SparkCollectives.<int[], double[]>mapPartitions(rows, (world, partition) -> {
                    List<int[]> own = new ArrayList<>();
                    partition.forEachRemaining(own::add);
                    double[] weights = new double[WEIGHTS];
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

    private static double[] withTreeAggregate(JavaSparkContext spark, JavaRDD<int[]> rows) {
        double[] weights = new double[WEIGHTS];
        for (int step = 0; step < STEPS; step++) {
            Broadcast<double[]> current = spark.broadcast(weights.clone());
            // An empty zero spares each task a copy of it, as in MLlib.
            double[] gradient = rows.treeAggregate(
                    new double[0],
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
