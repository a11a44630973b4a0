package dev.collectives.app.demo;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.app.cli.CommandException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Lloyd's k-means, on rows that are shared out among the ranks. Every rank gets the same result. */
final class KMeans {
    /** With exact arithmetic the algorithm always converges, but rounding could move a row back and forth. */
    private static final int MAX_ITERATIONS = 100_000;

    /**
     * The clusters after every row has gone to its nearest centre.
     *
     * @param inertia the sum of the squared distances from the rows to their centres
     */
    record Iteration(int number, long moved, double inertia, List<Long> sizes) {}

    private final CollectiveTemplate world;
    private final List<double[]> rows;
    private final int columns;
    private final int clusters;
    private final double[] centres;
    private final int[] clusterOfRow;

    /**
     * Takes this rank's rows, which may be none, and the initial centres in one array. Only rank 0's centres are used.
     */
    KMeans(CollectiveTemplate world, List<double[]> rows, int columns, double[] firstCentres) {
        this.world = world;
        this.rows = rows;
        this.columns = columns;
        clusters = firstCentres.length / columns;
        centres = firstCentres.clone();
        clusterOfRow = new int[rows.size()];
        Arrays.fill(clusterOfRow, -1);
    }

    /** Returns the first iteration in which no row moved. */
    Iteration run(Consumer<Iteration> listener) {
        world.broadcast(centres, 0);
        for (int number = 1; number <= MAX_ITERATIONS; number++) {
            Iteration iteration = iterate(number);
            listener.accept(iteration);
            if (iteration.moved() == 0) {
                return iteration;
            }
        }
        throw CommandException.failure("rows still move after " + MAX_ITERATIONS + " iterations");
    }

    private Iteration iterate(int number) {
        double[] sums = new double[centres.length];
        long[] sizes = new long[clusters];
        long moved = 0;
        double inertia = 0;
        for (int index = 0; index < rows.size(); index++) {
            double[] row = rows.get(index);
            int cluster = nearest(row);
            moved += cluster == clusterOfRow[index] ? 0 : 1;
            clusterOfRow[index] = cluster;
            inertia += squaredDistance(row, cluster);
            sizes[cluster]++;
            for (int column = 0; column < columns; column++) {
                sums[cluster * columns + column] += row[column];
            }
        }

        world.allReduce(sums, ReduceOp.SUM);
        world.allReduce(sizes, ReduceOp.SUM);
        moved = world.allReduce(moved, ReduceOp.SUM);
        inertia = world.allReduce(inertia, ReduceOp.SUM);

        for (int i = 0; i < centres.length; i++) {
            long size = sizes[i / columns];
            if (size > 0) { // An empty cluster keeps its centre.
                centres[i] = sums[i] / size;
            }
        }
        return new Iteration(
                number, moved, inertia, Arrays.stream(sizes).boxed().toList());
    }

    /** Ties go to the lower index. */
    private int nearest(double[] row) {
        int nearest = 0;
        double least = Double.POSITIVE_INFINITY;
        for (int cluster = 0; cluster < clusters; cluster++) {
            double distance = squaredDistance(row, cluster);
            if (distance < least) {
                least = distance;
                nearest = cluster;
            }
        }
        return nearest;
    }

    private double squaredDistance(double[] row, int cluster) {
        double sum = 0;
        for (int column = 0; column < columns; column++) {
            double difference = row[column] - centres[cluster * columns + column];
            sum += difference * difference;
        }
        return sum;
    }
}
