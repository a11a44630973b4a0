package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.collectives.Clusters.LinkMode;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Once it is compiled, a repeated call allocates nothing on the calling thread or on any progress thread. */
@Optimized
class AllocationFreeTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int CALLS = 50;

    @BeforeAll
    static void closeOtherWorlds() {
        SharedWorlds.closeAll();
    }

    /**
     * Repeats batches of calls until one allocates nothing, which takes the JIT compiler a while. The metrics' counters
     * and the flight record are always on, so they are covered too.
     */
    private static void assertNoAllocation(CollectiveTemplate collectives, Runnable call) {
        long[] threads = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("collectives-progress"))
                .mapToLong(Thread::threadId)
                .toArray();
        long least = Long.MAX_VALUE;
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(45);
        do {
            long others =
                    LongStream.of(THREADS.getThreadAllocatedBytes(threads)).sum();
            long before = THREADS.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < CALLS; i++) {
                call.run();
            }
            long own = THREADS.getCurrentThreadAllocatedBytes() - before;
            least = Math.min(
                    least,
                    own
                            + LongStream.of(THREADS.getThreadAllocatedBytes(threads))
                                    .sum()
                            - others);
        } while (collectives.allReduce(least > 0 && System.nanoTime() - deadline < 0 ? 1 : 0, ReduceOp.MAX) == 1);
        assertThat(least).as("bytes allocated in %d calls", CALLS).isZero();
    }

    @ParameterizedTest
    @CsvSource({"SHARED_MEMORY,1", "SHARED_MEMORY,1001", "SHARED_MEMORY,200000", "UCX,1", "TCP,1001", "TCP,200000"})
    void aWarmAllReduceAllocatesNothing(LinkMode link, int length) {
        link.runInNewWorld(2, collectives -> {
            double[] values = new double[length];
            TypedBuffer in = TypedBuffer.of(values);
            try (SharedBuffer out = collectives.allocate(DataType.FLOAT64, length);
                    PersistentCollective prepared = collectives.persistent().allReduce(values, ReduceOp.SUM)) {
                assertNoAllocation(collectives, () -> collectives.allReduce(values, ReduceOp.SUM));
                assertNoAllocation(collectives, () -> collectives.allReduce(values, ReduceOp.AVG));
                assertNoAllocation(collectives, () -> collectives.allReduce(in, out, ReduceOp.SUM));
                assertNoAllocation(collectives, () -> {
                    prepared.start();
                    prepared.await();
                });
            }
        });
    }
}
