package dev.collectives.process.probe;

import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Runs the main collectives at a small and a large size, checks their results, and answers with its rank, its UCX and
 * its links. It uses only the public API, so it also runs on the jars of earlier commits.
 */
public final class MixedProbe {
    private static final int LARGE = 200_000;

    /** More messages than any of UCX's queues holds. */
    private static final int SMALL_ROUNDS = 300;

    private final CollectiveTemplate world;
    private final int rank;
    private final int size;

    private MixedProbe(CollectiveTemplate world) {
        this.world = world;
        rank = world.rank();
        size = world.size();
    }

    public static void main(String[] args) {
        try (var context = Probe.start(args)) {
            MixedProbe probe = new MixedProbe(context.getBean(CollectiveTemplate.class));
            IntStream.range(0, SMALL_ROUNDS).forEach(_ -> probe.onHeap(1));
            probe.onHeap(LARGE);
            probe.inSharedMemory();
            Object links = context.getBean("collectivesHealthIndicator", HealthIndicator.class)
                    .health()
                    .getDetails()
                    .get("links");
            probe.world.barrier();
            System.out.printf(
                    "@rank %d on UCX %s has %s%n",
                    probe.rank,
                    context.getBean(CollectiveCluster.class).versions().ucx(),
                    links);
        } catch (CollectiveException e) {
            System.out.println(
                    "@" + e.getClass().getSimpleName() + " " + e.getMessage().replace('\n', ' '));
        }
    }

    private void onHeap(int count) {
        long[] own = values(count, i -> i + rank);
        long[] one = new long[count];
        long[] all = new long[count * size];
        long[] sent = values(count * size, i -> i * 100L + rank);
        long sumOfRanks = size * (size - 1L) / 2;

        world.allReduce(TypedBuffer.of(own), TypedBuffer.of(one), ReduceOp.SUM);
        check("allReduce", one, i -> (long) i * size + sumOfRanks);
        world.allGather(TypedBuffer.of(own), TypedBuffer.of(all));
        check("allGather", all, i -> i % count + i / count);
        world.allToAll(TypedBuffer.of(sent), TypedBuffer.of(all));
        check("allToAll", all, i -> (rank * count + i % count) * 100L + i / count);
        world.reduceScatter(TypedBuffer.of(sent), TypedBuffer.of(one), ReduceOp.SUM);
        check("reduceScatter", one, i -> (rank * count + i) * 100L * size + sumOfRanks);
        world.sendReceive(TypedBuffer.of(own), (rank + 1) % size, 0, TypedBuffer.of(one), (rank + size - 1) % size, 0);
        check("sendReceive", one, i -> i + (rank + size - 1) % size);
        check("allGatherV", world.allGatherV(TypedBuffer.of(own)).longs(), i -> i % count + i / count);
        Layout equal = Layout.of(values(size, _ -> count));
        Arrays.fill(all, 0);
        world.allToAllV(TypedBuffer.of(sent), equal, TypedBuffer.of(all), equal);
        check("allToAllV", all, i -> (rank * count + i % count) * 100L + i / count);
        double[] mean = Arrays.stream(own).mapToDouble(value -> 2 * value).toArray();
        world.scan(TypedBuffer.of(mean), TypedBuffer.of(mean), ReduceOp.AVG);
        check("a mean", values(count, i -> (long) mean[i]), i -> 2L * i + rank);
        world.broadcast(own, size - 1);
        check("broadcast", own, i -> i + size - 1);
    }

    /** Repeats the call often enough for the sender to switch to zero copy. */
    private void inSharedMemory() {
        long[] out = new long[LARGE];
        try (SharedBuffer in = world.allocate(DataType.INT64, LARGE)) {
            in.segment().copyFrom(MemorySegment.ofArray(values(LARGE, i -> i + rank)));
            for (int call = 0; call < 6; call++) {
                world.allReduce(in, TypedBuffer.of(out), ReduceOp.MAX);
                check("a shared allReduce", out, i -> i + size - 1);
            }
        }
    }

    private static long[] values(int count, IntToLongFunction value) {
        return IntStream.range(0, count).mapToLong(value).toArray();
    }

    private static void check(String call, long[] result, IntToLongFunction expected) {
        if (!Arrays.equals(result, values(result.length, expected))) {
            System.out.println("@" + call + " of " + result.length + " is wrong");
        }
    }
}
