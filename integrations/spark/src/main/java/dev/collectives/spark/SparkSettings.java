package dev.collectives.spark;

import dev.collectives.internal.config.Property;
import dev.collectives.internal.config.PropertyNames;
import dev.collectives.internal.config.PropertyValues;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.SparkConf;
import scala.Tuple2;

/** Finds the library's properties among Spark's. */
final class SparkSettings {
    private static final String SPARK = "spark.";

    private SparkSettings() {}

    static Map<String, String> of(SparkConf conf) {
        Map<String, String> all = new TreeMap<>();
        for (Tuple2<String, String> entry : conf.getAll()) {
            all.put(entry._1(), entry._2());
        }
        return of(all);
    }

    /** Returns the properties under the names that the builder takes. */
    static Map<String, String> of(Map<String, String> spark) {
        Map<String, String> own = new TreeMap<>();
        spark.forEach((name, value) -> {
            if (name.startsWith(SPARK + Property.PREFIX + ".")) {
                own.put(name.substring(SPARK.length()), value);
            }
        });
        return own;
    }

    /** Throws {@link IllegalArgumentException} for an unknown name. */
    static PropertyValues parse(Map<String, String> properties) {
        PropertyValues values = new PropertyValues();
        properties.forEach((name, value) -> {
            if (!SparkTls.isSetting(name)) {
                PropertyNames.set(values, name, value);
            }
        });
        return values;
    }
}
