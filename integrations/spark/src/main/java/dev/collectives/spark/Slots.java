package dev.collectives.spark;

import dev.collectives.internal.config.Property;
import dev.collectives.internal.config.PropertyValues;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.Ticker;
import java.time.Duration;
import java.util.function.IntSupplier;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;

/** Checks that Spark can run all partitions at once. Spark's own check gives up only after ten minutes. */
final class Slots {
    /** It is as long as Spark waits for its executors at its start. */
    private static final Duration DEFAULT_PATIENCE = Duration.ofSeconds(30);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    private Slots() {}

    static void require(RDD<?> rows, PropertyValues settings) {
        SparkContext spark = rows.context();
        // Spark refuses dynamic allocation by itself, and starts the executors of another profile only for the job.
        if (rows.getResourceProfile() != null
                || (!spark.isLocal() && spark.getConf().getBoolean("spark.dynamicAllocation.enabled", false))) {
            return;
        }
        Duration patience =
                settings.isSet(Property.JOIN_TIMEOUT) ? settings.duration(Property.JOIN_TIMEOUT) : DEFAULT_PATIENCE;
        await(
                rows.getNumPartitions(),
                () -> spark.maxNumConcurrentTasks(spark.resourceProfileManager().defaultResourceProfile()),
                Deadline.after(spark.isLocal() ? Duration.ZERO : patience, Ticker.SYSTEM));
    }

    /** Executors may still be starting, so too few slots count only at the deadline. */
    static void await(int partitions, IntSupplier slots, Deadline deadline) {
        for (int found = slots.getAsInt(); found < partitions; found = slots.getAsInt()) {
            if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
                throw new IllegalStateException(
                        ("The %d partitions must all run at once, but Spark has only %d slots for tasks. Repartition to fewer,"
                                        + " or add executors or cores. If executors are slow to start, raise"
                                        + " spark.collectives.cluster.join-timeout.")
                                .formatted(partitions, found));
            }
            deadline.ticker().park(POLL_INTERVAL.toNanos());
        }
    }
}
