package dev.collectives.process.probe;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/**
 * Starts its context while other threads hit null checks, which the JVM takes as SIGSEGV, and allocate direct buffers,
 * which UCX's memory hooks watch.
 */
public final class SignalProbe {
    private static final LongAdder caught = new LongAdder();

    private SignalProbe() {}

    public static void main(String[] args) throws IOException {
        Thread.ofPlatform().daemon().start(() -> repeat(() -> hashOf(null)));
        Thread.ofPlatform().daemon().start(() -> repeat(() -> ByteBuffer.allocateDirect(1 << 18)));
        try (var context = Probe.start(args)) {
            CollectiveTemplate world = context.getBean(CollectiveTemplate.class);
            System.out.println("sum " + world.allReduce(world.rank() + 1, ReduceOp.SUM) + ", caught " + caught);
            Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.contains("/libucs.so"))
                    .map(line -> "loaded " + line.substring(line.indexOf('/')))
                    .distinct()
                    .forEach(System.out::println);
        }
    }

    private static int hashOf(Object value) {
        return value.hashCode();
    }

    private static void repeat(Runnable action) {
        while (true) {
            try {
                action.run();
            } catch (NullPointerException e) {
                caught.increment();
            }
            LockSupport.parkNanos(20_000);
        }
    }
}
