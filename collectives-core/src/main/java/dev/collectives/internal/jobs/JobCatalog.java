package dev.collectives.internal.jobs;

import dev.collectives.CollectiveJob;
import java.lang.reflect.Type;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** The jobs that this process can run. */
public interface JobCatalog {
    SortedSet<String> names();

    Type argumentType(String name);

    CollectiveJob<@Nullable Object, @Nullable Object> job(String name);
}
