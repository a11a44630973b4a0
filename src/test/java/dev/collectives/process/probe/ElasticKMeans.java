package dev.collectives.process.probe;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ElasticRunner;
import dev.collectives.ElasticState;
import dev.collectives.PeerFailedException;
import dev.collectives.ReduceOp;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Clusters one data set after another under {@link ElasticRunner}, until the {@code stop-file} exists. The rows hold
 * whole numbers, so their sums are exact however the ranks divide them. A number on standard input makes the process
 * kill itself that many microseconds into its next commit.
 */
public final class ElasticKMeans {
    public static final int CLUSTERS = 6;
    public static final int COLUMNS = 8;
    public static final int EXCLUDED = 3;

    private static final int ROWS = 3000;
    private static final int SIGKILL = 9;

    /**
     * Extra elements in the state and the sums. They make a commit and a step long enough for a fault to land inside.
     */
    private static final int PADDING = 50_000;

    private static final int STEP = 0;
    private static final int DATA_SET = 1;
    private static final int ITERATION = 2;
    private static final int CENTRES = 3;

    private static volatile long dieAfterMicros = -1;

    private ElasticKMeans() {}

    public static List<double[]> rows(int dataSet) {
        Random random = new Random(dataSet);
        return Stream.generate(
                        () -> random.ints(COLUMNS, 0, 100).asDoubleStream().toArray())
                .limit(ROWS)
                .toList();
    }

    public static void main(String[] args) {

        Thread.ofPlatform().daemon().start(() -> dieAfterMicros = Long.parseLong(IO.readln()));
        int status = 0;
        try (var context = Probe.start(args)) {
            Path stop = Path.of(context.getEnvironment().getRequiredProperty("stop-file"));
            CollectiveCluster cluster = context.getBean(CollectiveCluster.class);
            context.getBean(ElasticRunner.class).run(double[].class, () -> initialState(0, 0), (world, state) -> {
                System.out.printf("@entered %d %d %d%n", cluster.epoch(), (long) state.get()[STEP], world.size());
                return work(world, state, stop);
            });
        } catch (PeerFailedException e) {
            System.out.println("@out " + e.getMessage());
            status = EXCLUDED;
        }
        System.exit(status);
    }

    private static double[] work(CollectiveTemplate world, ElasticState<double[]> state, Path stop)
            throws InterruptedException {
        do {
            List<double[]> rows = rows((int) state.get()[DATA_SET]);
            for (double dataSet = state.get()[DATA_SET]; state.get()[DATA_SET] == dataSet; Thread.sleep(5)) {
                double[] next = step(world, rows, state.get());
                dieIfAsked();
                state.commit(next);
                System.out.println("@committed " + (long) next[STEP]);
            }
        } while (world.allReduce(Files.exists(stop) ? 1 : 0, ReduceOp.MAX) == 0);
        return state.get();
    }

    private static double[] step(CollectiveTemplate world, List<double[]> rows, double[] now) {
        double[] sums = new double[CLUSTERS * COLUMNS + PADDING];
        long[] sizes = new long[CLUSTERS];
        for (int row = world.rank(); row < ROWS; row += world.size()) {
            int cluster = nearest(rows.get(row), now);
            sizes[cluster]++;
            for (int column = 0; column < COLUMNS; column++) {
                sums[cluster * COLUMNS + column] += rows.get(row)[column];
            }
        }
        world.allReduce(sums, ReduceOp.SUM);
        world.allReduce(sizes, ReduceOp.SUM);

        double[] next = now.clone();
        for (int i = 0; i < CLUSTERS * COLUMNS; i++) {
            next[CENTRES + i] = sizes[i / COLUMNS] == 0 ? now[CENTRES + i] : sums[i] / sizes[i / COLUMNS];
        }
        if (Arrays.equals(next, now)) {
            System.out.printf(
                    "@result %d %d %s%n", (int) now[DATA_SET], (int) now[ITERATION] + 1, Arrays.toString(sizes));
            return initialState(now[STEP] + 1, (int) now[DATA_SET] + 1);
        }
        next[STEP]++;
        next[ITERATION]++;
        return next;
    }

    private static double[] initialState(double step, int dataSet) {
        double[] state = new double[CENTRES + CLUSTERS * COLUMNS + PADDING];
        state[STEP] = step;
        state[DATA_SET] = dataSet;
        List<double[]> rows = rows(dataSet);
        for (int cluster = 0; cluster < CLUSTERS; cluster++) {
            System.arraycopy(rows.get(cluster), 0, state, CENTRES + cluster * COLUMNS, COLUMNS);
        }
        return state;
    }

    private static int nearest(double[] row, double[] state) {
        int nearest = 0;
        double least = Double.POSITIVE_INFINITY;
        for (int cluster = 0; cluster < CLUSTERS; cluster++) {
            double distance = 0;
            for (int column = 0; column < COLUMNS; column++) {
                double difference = row[column] - state[CENTRES + cluster * COLUMNS + column];
                distance += difference * difference;
            }
            if (distance < least) {
                least = distance;
                nearest = cluster;
            }
        }
        return nearest;
    }

    private static void dieIfAsked() {
        if (dieAfterMicros < 0) {
            return;
        }
        Linker linker = Linker.nativeLinker();
        MethodHandle raise =
                linker.downcallHandle(linker.defaultLookup().findOrThrow("raise"), FunctionDescriptor.ofVoid(JAVA_INT));
        Thread.ofPlatform().start(() -> {
            LockSupport.parkNanos(dieAfterMicros * 1000);
            try {
                raise.invokeExact(SIGKILL);
            } catch (Throwable e) {
                throw new IllegalStateException(e);
            }
        });
    }
}
