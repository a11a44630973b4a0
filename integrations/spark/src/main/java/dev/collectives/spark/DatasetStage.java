package dev.collectives.spark;

import static org.apache.spark.sql.functions.spark_partition_id;

import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;

/** The {@link BarrierStage} of a dataset. Its shuffle comes after the encoder, so the results need not be serializable. */
final class DatasetStage {
    private DatasetStage() {}

    static <T, R> Dataset<R> of(Dataset<T> rows, PartitionFunction<T, R> function, Encoder<R> encoder) {
        SparkSession session = rows.sparkSession();
        Map<String, String> overrides =
                SparkSettings.of(CollectionConverters.asJava(session.conf().getAll()));
        // The executors have the application's settings already, so its secret need not be part of a task.
        overrides
                .entrySet()
                .removeAll(SparkSettings.of(session.sparkContext().getConf()).entrySet());
        JavaRDD<R> results = BarrierStage.of(rows.javaRDD(), function, overrides);
        int partitions = results.getNumPartitions();
        return partitions == 0
                ? session.emptyDataset(encoder)
                : session.createDataset(results.rdd(), encoder).repartitionById(partitions, spark_partition_id());
    }
}
