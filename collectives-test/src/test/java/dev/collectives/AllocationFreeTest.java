package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.collectives.Clusters.LinkMode;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A repeated call allocates nothing on the calling thread or on any progress thread. This JVM has no optimizing compiler,
 * so no escape analysis can hide an allocation.
 */
class AllocationFreeTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int CALLS = 50;

    @BeforeAll
    static void closeOtherWorlds() {
        SharedWorlds.closeAll();
    }

    /**
     * Repeats batches of calls until one allocates nothing, since the first ones load classes and open channels. The metrics' counters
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

    @ParameterizedTest
    @CsvSource({"1,3", "2,3", "2,5000", "3,5000"})
    void noCollectiveAndNoMessageAllocates(int ranks, int length) {
        LinkMode.SHARED_MEMORY.runInNewWorld(ranks, group -> {
            TypedBuffer one = TypedBuffer.of(new long[length]);
            TypedBuffer other = TypedBuffer.of(new long[length]);
            TypedBuffer shorter = one.slice(0, length - 1);
            TypedBuffer all = TypedBuffer.of(new long[length * ranks]);
            TypedBuffer allOthers = TypedBuffer.of(new long[length * ranks]);
            Layout blocks =
                    Layout.of(LongStream.generate(() -> length).limit(ranks).toArray());
            int next = (group.rank() + 1) % ranks;
            int previous = (group.rank() + ranks - 1) % ranks;
            assertNoAllocation(group, () -> {
                group.barrier();
                group.broadcast(one, 0);
                group.reduce(one, other, ReduceOp.MAX, 0);
                group.allReduce(one, other, ReduceOp.SUM);
                group.allReduce(shorter, shorter, ReduceOp.MIN);
                group.allReduce(1.5f, ReduceOp.AVG);
                group.reduceScatter(all, one, ReduceOp.SUM);
                group.scan(one, other, ReduceOp.SUM);
                group.exclusiveScan(one, other, ReduceOp.SUM);
                group.gather(one, all, 0);
                group.scatter(all, one, 0);
                group.allGather(one, all);
                group.allToAll(all, allOthers);
                group.allToAllV(all, blocks, allOthers, blocks);
                group.sendReceive(one, next, 7, other, previous, 7);
            });
        });
    }

    @Test
    void noViewAndNoTypeAllocates() {
        LinkMode.SHARED_MEMORY.runInNewWorld(2, group -> {
            for (int count : new int[] {4, 6000}) {
                TypedBuffer floats = TypedBuffer.of(new float[count]);
                for (TypedBuffer view : List.of(
                        TypedBuffer.of(new byte[4 * count]).as(DataType.FLOAT32),
                        TypedBuffer.concat(TypedBuffer.of(new float[1]), TypedBuffer.of(new float[count - 1])),
                        TypedBuffer.of(new float[2 * count]).strided(2, count / 2, count),
                        TypedBuffer.of(ByteBuffer.allocate(4 * count), DataType.FLOAT32),
                        TypedBuffer.of(Arena.ofAuto().allocate(4L * count), DataType.FLOAT32))) {
                    assertNoAllocation(group, () -> {
                        group.allReduce(view, floats, ReduceOp.SUM);
                        group.allReduce(view, view, ReduceOp.AVG);
                        group.allReduce(view, floats, ReduceOp.AVG.compressed(DataType.INT8));
                        group.allReduce(view, view, ReduceOp.SUM.compressed(DataType.BFLOAT16));
                    });
                }
                TypedBuffer halves = TypedBuffer.of(new short[count]).as(DataType.FLOAT16);
                TypedBuffer complex = floats.as(DataType.COMPLEX64);
                TypedBuffer indexed = TypedBuffer.of(new long[count]).as(DataType.INT64_INDEXED);
                assertNoAllocation(group, () -> {
                    group.allReduce(halves, halves, ReduceOp.AVG);
                    group.allReduce(complex, complex, ReduceOp.PROD);
                    group.allReduce(indexed, indexed, ReduceOp.MIN_LOC);
                });
            }
        });
    }
}
