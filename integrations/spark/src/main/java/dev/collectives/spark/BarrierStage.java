package dev.collectives.spark;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.HashPartitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Function1;
import scala.Tuple2;

/** Builds the stage in which the partitions form a world. */
final class BarrierStage {
    private BarrierStage() {}

    /** A Java lambda of this Scala type would not be serializable. */
    private record Unchanged<T>() implements Function1<T, T>, Serializable {
        @Override
        public T apply(T rows) {
            return rows;
        }
    }

    /** Returns the function's results. The {@code overrides} take precedence over the application's settings. */
    static <T, R> JavaRDD<R> of(JavaRDD<T> rows, PartitionFunction<T, R> function, Map<String, String> overrides) {
        requireNonNull(function, "function");
        Map<String, String> settings = SparkSettings.of(rows.context().getConf());
        settings.putAll(overrides);
        Slots.require(rows.rdd(), SparkSettings.parse(settings));
        Map<String, String> sent = new TreeMap<>(overrides);
        return inBarrierMode(rows).mapPartitions(partition -> run(function, partition, sent));
    }

    static <T> JavaRDD<T> inBarrierMode(JavaRDD<T> rows) {
        return rows.rdd()
                .barrier()
                .mapPartitions(new Unchanged<>(), true, rows.classTag())
                .toJavaRDD();
    }

    /**
     * Ends the barrier stage with a shuffle that moves no row to another partition. Spark retries a barrier stage only if
     * a shuffle follows it, and refuses an action on some of its partitions, such as {@code first()}.
     */
    static <R> JavaRDD<R> thenShuffle(JavaRDD<R> results) {
        if (results.getNumPartitions() == 0) {
            return JavaSparkContext.fromSparkContext(results.context()).emptyRDD();
        }
        return results.mapToPair(result -> new Tuple2<>(TaskContext.getPartitionId(), result))
                .partitionBy(new HashPartitioner(results.getNumPartitions()))
                .values();
    }

    private static <T, R> Iterator<R> run(
            PartitionFunction<T, R> function, Iterator<T> rows, Map<String, String> overrides) throws Exception {
        return requireNonNull(
                function.call(TaskWorld.join(overrides).template(), rows), "The function has returned null");
    }
}
