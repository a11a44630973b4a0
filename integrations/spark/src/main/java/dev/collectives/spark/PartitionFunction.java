package dev.collectives.spark;

import dev.collectives.CollectiveTemplate;
import java.io.Serializable;
import java.util.Iterator;

/** The work on one partition, in a world whose ranks are all the partitions. */
@FunctionalInterface
public interface PartitionFunction<T, R> extends Serializable {
    /** The world stays open until the task ends, so the returned iterator may still use it. */
    Iterator<R> call(CollectiveTemplate world, Iterator<T> rows) throws Exception;
}
