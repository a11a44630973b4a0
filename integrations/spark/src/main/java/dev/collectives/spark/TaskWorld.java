package dev.collectives.spark;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveWorld;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.world.WorldBuilder;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskFailureListener;
import org.apache.spark.util.TaskInterruptListener;

/** Makes a barrier task a rank, for as long as the task lasts. */
final class TaskWorld {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int NONCE_BYTES = 32;

    private TaskWorld() {}

    static CollectiveWorld join(Map<String, String> overrides) {
        if (!(TaskContext.get() instanceof BarrierTaskContext task)) {
            throw new IllegalStateException(
                    "Only a barrier task can join. Call this inside rdd.barrier().mapPartitions, or use SparkCollectives.mapPartitions");
        }
        BarrierExchange exchange =
                new BarrierExchange(task, builder(Map.of(), overrides).joinTimeout());
        Map<String, String> defaults = Map.of(
                "collectives.cluster.bind-address",
                        SparkEnv.get().blockManager().blockManagerId().host(),
                "collectives.cluster.secret", newSecret(exchange));
        CollectiveWorld world = builder(defaults, overrides).join(task.partitionId(), task.numPartitions(), exchange);

        // Whichever task reports first decides the cause that the driver shows, so the peers must know it too.
        task.addTaskFailureListener((TaskFailureListener) (_, cause) -> abort(world, cause));
        // Spark does not interrupt a task that it kills, and its own thread must not wait here.
        task.addTaskInterruptListener((TaskInterruptListener) (_, _) -> LibraryThreads.execute(world::close));
        task.addTaskCompletionListener((TaskCompletionListener) _ -> world.close());
        return world;
    }

    private static WorldBuilder builder(Map<String, String> defaults, Map<String, String> overrides) {
        WorldBuilder builder = WorldBuilder.ofThisProcess(defaults);
        SequencedMap<String, String> settings =
                new LinkedHashMap<>(SparkSettings.of(SparkEnv.get().conf()));
        overrides.forEach(settings::putLast);
        SparkTls.context(settings).ifPresent(builder::tls);
        settings.keySet().removeIf(SparkTls::isSetting);
        settings.forEach(builder::property);
        return builder;
    }

    /** Returns a secret for this world alone. With {@code spark.authenticate} it depends on Spark's, which never travels. */
    private static String newSecret(BarrierExchange exchange) {
        byte[] nonce = new byte[NONCE_BYTES];
        RANDOM.nextBytes(nonce);
        try {
            return HexFormat.of().formatHex(exchange.allGather(nonce).getFirst())
                    + requireNonNullElse(SparkEnv.get().securityManager().getSecretKey(), "");
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new CollectiveException("The tasks could not meet: " + e, List.of(), e);
        }
    }

    private static void abort(CollectiveWorld world, Throwable cause) {
        try {
            world.template().abort(cause);
        } catch (IllegalStateException | CollectiveException closedOrBroken) {
            // The peers have been told already.
        }
    }
}
