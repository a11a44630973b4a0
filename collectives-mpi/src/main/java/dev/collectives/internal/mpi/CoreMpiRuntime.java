package dev.collectives.internal.mpi;

import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.world.WorldBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs an MPI program on the core alone. Its ranks meet at the coordinator. */
final class CoreMpiRuntime implements MpiRuntime {
    private @Nullable CollectiveWorld world;
    private Runnable beforeClose = () -> {};

    @Override
    public synchronized CollectiveTemplate start(List<String> arguments, Runnable beforeClose) {
        CollectiveWorld.Builder builder = WorldBuilder.ofThisProcess(DEFAULTS);
        for (String argument : arguments) {
            String[] nameAndValue = argument.substring("--".length()).split("=", 2);
            builder.property(nameAndValue[0], nameAndValue.length == 2 ? nameAndValue[1] : "");
        }
        CollectiveWorld joined = builder.join();
        world = joined;
        this.beforeClose = beforeClose;
        Runtime.getRuntime().addShutdownHook(LibraryThreads.unstarted("collectives-mpi-exit", this::close));
        return joined.template();
    }

    @Override
    public synchronized void close() {
        if (world != null) {
            try (CollectiveWorld _ = world) {
                world = null;
                beforeClose.run();
            }
        }
    }
}
