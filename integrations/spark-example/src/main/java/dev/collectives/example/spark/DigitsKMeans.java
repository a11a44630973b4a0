package dev.collectives.example.spark;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.spark.SparkCollectives;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** Clusters handwritten digits with k-means. All iterations run in one stage, with one allreduce each. */
public final class DigitsKMeans {
    private static final int PIXELS = 64;
    private static final int CLUSTERS = 10;

    private DigitsKMeans() {}

    /** Takes a CSV file whose rows begin with 64 pixels. */
    public static void main(String[] args) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("digits"))) {
            JavaRDD<double[]> rows = spark.textFile(args[0])
                    .map(line -> Arrays.stream(line.split(",", -1), 0, PIXELS)
                            .mapToDouble(Double::parseDouble)
                            .toArray());
            double[][] start = rows.take(CLUSTERS).toArray(double[][]::new);

            JavaRDD<String> reports = SparkCollectives.mapPartitions(
                    rows.repartition(spark.defaultParallelism()),
                    (world, partition) ->
                            List.of(cluster(world, partition, start)).iterator());

            System.out.println(reports.first());
        }
    }

    private static String cluster(CollectiveTemplate world, Iterator<double[]> partition, double[][] start) {
        List<double[]> rows = new ArrayList<>();
        partition.forEachRemaining(rows::add);
        double[][] centres = start.clone();
        double[] before = {};
        while (true) {
            // Each cluster has the sums of its rows' pixels, and then their number.
            double[] sums = new double[CLUSTERS * (PIXELS + 1)];
            double inertia = 0;
            for (double[] row : rows) {
                int nearest = 0;
                for (int k = 1; k < CLUSTERS; k++) {
                    nearest = distance(row, centres[k]) < distance(row, centres[nearest]) ? k : nearest;
                }
                for (int pixel = 0; pixel <= PIXELS; pixel++) {
                    sums[nearest * (PIXELS + 1) + pixel] += pixel < PIXELS ? row[pixel] : 1;
                }
                inertia += distance(row, centres[nearest]);
            }
            world.allReduce(sums, ReduceOp.SUM);

            if (Arrays.equals(sums, before)) {
                return String.format(
                        Locale.ROOT, "ranks %d%ninertia %.7f", world.size(), world.allReduce(inertia, ReduceOp.SUM));
            }
            before = sums;
            for (int k = 0; k < CLUSTERS; k++) {
                int first = k * (PIXELS + 1);
                double count = sums[first + PIXELS];
                if (count > 0) {
                    centres[k] = Arrays.stream(sums, first, first + PIXELS)
                            .map(sum -> sum / count)
                            .toArray();
                }
            }
        }
    }

    private static double distance(double[] row, double[] centre) {
        double squares = 0;
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            squares += (row[pixel] - centre[pixel]) * (row[pixel] - centre[pixel]);
        }
        return squares;
    }
}
