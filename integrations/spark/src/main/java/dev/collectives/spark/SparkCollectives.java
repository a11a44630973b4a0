package dev.collectives.spark;

import dev.collectives.CollectiveWorld;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import scala.reflect.ClassTag;

/**
 * Runs all partitions at once, as the ranks of one world. A partition's number is its rank. The settings are Spark's
 * {@code spark.collectives.*}.
 *
 * {@snippet :
 * JavaRDD<double[]> models =
 *         SparkCollectives.mapPartitions(rows, (world, partition) -> List.of(train(world, partition)).iterator());
 * }
 */
public final class SparkCollectives {
    private SparkCollectives() {}

    /**
     * Returns what the function gives for each partition, in a partition of the same number. The results pass through a
     * shuffle, so Spark must be able to serialize them. If a task fails, Spark runs all of them again in a new world.
     *
     * @throws IllegalStateException if Spark has fewer slots than there are partitions
     * @throws IllegalArgumentException if a setting has an unknown name
     */
    public static <T, R> JavaRDD<R> mapPartitions(JavaRDD<T> rows, PartitionFunction<T, R> function) {
        return BarrierStage.thenShuffle(BarrierStage.of(rows, function, Map.of()));
    }

    /** Does the same for Scala, which needs the class of the results. */
    public static <T, R> RDD<R> mapPartitions(RDD<T> rows, PartitionFunction<T, R> function, ClassTag<R> resultClass) {
        return mapPartitions(rows.toJavaRDD(), function).rdd().retag(resultClass);
    }

    /** Does the same for a dataset, whose results need only their encoder. The session's settings count too. */
    public static <T, R> Dataset<R> mapPartitions(
            Dataset<T> rows, PartitionFunction<T, R> function, Encoder<R> encoder) {
        return DatasetStage.of(rows, function, encoder);
    }

    /**
     * Joins the tasks of a barrier stage of your own. Every task calls it. The world closes when the task ends or is
     * killed, unless you close it earlier.
     *
     * @throws IllegalStateException if this thread runs no barrier task
     */
    public static CollectiveWorld join() {
        return TaskWorld.join(Map.of());
    }
}
