package dev.collectives.spark;

import dev.collectives.Bootstrap;
import dev.collectives.internal.concurrent.LibraryThreads;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.spark.BarrierTaskContext;

/**
 * Exchanges bytes among the tasks through the driver, and so under Spark's own authentication and encryption.
 *
 * <p>Spark looks for the driver's answer only after each second of sleep, but an interrupt makes it look at once. So the
 * exchange runs on another thread, which this one interrupts whenever it sleeps.
 */
record BarrierExchange(BarrierTaskContext task) implements Bootstrap {
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(5);

    /** Throws what Spark throws, which may be a checked exception of Scala's, when the task is killed. */
    @Override
    public List<byte[]> allGather(byte[] mine) throws Exception {
        FutureTask<String[]> exchange =
                new FutureTask<>(() -> task.allGather(Base64.getEncoder().encodeToString(mine)));
        Thread thread = LibraryThreads.start("collectives-spark-exchange", exchange);
        while (!thread.join(LOOK_INTERVAL)) {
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
