/** Collectives among the tasks of a Spark stage. Start with {@link dev.collectives.spark.SparkCollectives}. */
@NullMarked
package dev.collectives.spark;

import org.jspecify.annotations.NullMarked;
