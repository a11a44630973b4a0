package dev.collectives.process.probe;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/**
 * Makes ranks 0 to 2 wait until a file exists. The first argument names the way to wait, and the second names the file.
 */
public final class WaitingProbe {
    public enum Wait {
        FOR_A_RANK_TO_JOIN,
        IN_A_CALL,
        IN_AN_ASYNC_CALL,
        IN_TWO_THREADS,
        IDLE
    }

    private WaitingProbe() {}

    public static void main(String[] args) throws InterruptedException {
        Wait wait = Wait.valueOf(args[0]);
        Path release = Path.of(args[1]);
        boolean late = System.getenv("COLLECTIVES_CLUSTER_RANK").equals("3");
        if (late && wait == Wait.FOR_A_RANK_TO_JOIN) {
            awaitFile(release);
        }
        try (var context = Probe.start("--collectives.cluster.join-timeout=10m", "--collectives.timeout=10m")) {
            CollectiveTemplate world = context.getBean(CollectiveTemplate.class);
            if (wait != Wait.FOR_A_RANK_TO_JOIN) {
                world.barrier();
            }
            CollectiveTemplate other = wait == Wait.IN_TWO_THREADS ? world.duplicate() : null;
            if (!late) {
                System.out.println("process " + ProcessHandle.current().pid() + " waits");
            }
            if (wait == Wait.IN_AN_ASYNC_CALL && !late) {
                world.async().barrier().toFuture().join();
            }
            if (late || wait == Wait.IDLE) {
                awaitFile(release);
            }
            if (wait == Wait.IN_AN_ASYNC_CALL && late) {
                world.barrier();
            }
            CompletableFuture<Void> beside = CompletableFuture.runAsync(other == null ? () -> {} : other::barrier);
            System.out.println("sum " + world.allReduce(world.rank() + 1, ReduceOp.SUM));
            beside.join();
        }
    }

    private static void awaitFile(Path file) throws InterruptedException {
        while (!Files.exists(file)) {
            Thread.sleep(200);
        }
    }
}
