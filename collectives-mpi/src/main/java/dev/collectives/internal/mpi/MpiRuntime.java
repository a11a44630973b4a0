package dev.collectives.internal.mpi;

import dev.collectives.CollectiveTemplate;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** Holds the world of an MPI program from {@code MPI.Init} to {@code MPI.Finalize}. */
public interface MpiRuntime extends AutoCloseable {
    /** An MPI program expects its launcher to set up the world, and a rank to wait for as long as its peers live. */
    Map<String, String> DEFAULTS = Map.of("collectives.cluster.detect", "true", "collectives.timeout", "365d");

    /** Returns the starter's runtime if that is on the class path, and otherwise one on the core alone. */
    static MpiRuntime create() {
        return ServiceLoader.load(MpiRuntime.class, MpiRuntime.class.getClassLoader())
                .findFirst()
                .orElseGet(CoreMpiRuntime::new);
    }

    /**
     * Joins the world.
     *
     * @param arguments settings of the form {@code --collectives.name=value}, which take precedence over all others
     * @param beforeClose runs before the world closes, also when that happens because the JVM exits
     */
    CollectiveTemplate start(List<String> arguments, Runnable beforeClose);

    @Override
    void close();
}
