package dev.collectives.spark;

import dev.collectives.Bootstrap;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.time.Ticker;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Exchanges bytes among the tasks through the driver, and so under Spark's own authentication and encryption.
 *
 * <p>Spark looks for the driver's answer only after each second of sleep, but an interrupt makes it look at once. So the
 * exchange runs on another thread, which this one interrupts whenever it sleeps.
 */
record BarrierExchange(BarrierTaskContext task, Duration timeout) implements Bootstrap {
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(5);

    /** Throws what Spark throws, which may be a checked exception of Scala's, when the task is killed. */
    @Override
    public List<byte[]> allGather(byte[] mine) throws Exception {
        FutureTask<String[]> exchange =
                new FutureTask<>(() -> task.allGather(Base64.getEncoder().encodeToString(mine)));
        Thread thread = LibraryThreads.start("collectives-spark-exchange", exchange);
        // Spark ends an exchange that nobody answers only if it takes the task for killed.
        task.addTaskCompletionListener((TaskCompletionListener) _ -> {
            if (thread.isAlive()) {
                task.markInterrupted("its world did not form");
                thread.interrupt();
            }
        });
        Deadline deadline = Deadline.after(timeout, Ticker.SYSTEM);
        while (!thread.join(LOOK_INTERVAL)) {
            if (deadline.hasPassed()) {
                throw new CollectiveTimeoutException(
                        "Not all %d tasks have joined within %s. Have every task join, even for an empty partition. If some first compute a cached input, raise spark.collectives.cluster.join-timeout."
                                .formatted(task.numPartitions(), DurationText.of(timeout.toNanos())),
                        List.of());
            }
            if (thread.getState() == Thread.State.TIMED_WAITING) {
                thread.interrupt();
            }
        }
        if (exchange.state() == FutureTask.State.FAILED && exchange.exceptionNow() instanceof Exception failure) {
            throw failure;
        }
        return Stream.of(exchange.get()).map(Base64.getDecoder()::decode).toList();
    }
}
