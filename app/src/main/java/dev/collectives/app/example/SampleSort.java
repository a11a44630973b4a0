package dev.collectives.app.example;

import dev.collectives.CollectiveTemplate;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Sorts keys across the ranks: they agree on splitters from samples, and each sends every key to the rank of its range. */
final class SampleSort {
    static final int KEYS = 1_000_000;

    private SampleSort() {}

    static long key(int index) {
        return new SplittableRandom(index).nextLong(1_000_000_000);
    }

    /** Returns this rank's part of the sorted whole. */
    static long[] sort(CollectiveTemplate world, long[] unsorted) {
        int size = world.size();
        long[] keys = LongStream.of(unsorted).sorted().toArray();
        long[] own = IntStream.range(0, keys.length == 0 ? 0 : size)
                .mapToLong(i -> keys[(int) ((long) i * keys.length / size)])
                .toArray();
        long[] samples = LongStream.of(world.allGatherV(TypedBuffer.of(own)).longs())
                .sorted()
                .toArray();

        long[] counts = new long[size];
        int destination = 0;
        for (long key : keys) {
            while (destination < size - 1 && key >= samples[(destination + 1) * samples.length / size]) {
                destination++;
            }
            counts[destination]++;
        }
        return LongStream.of(
                        world.allToAllV(TypedBuffer.of(keys), Layout.of(counts)).longs())
                .sorted()
                .toArray();
    }

    static String run(CollectiveTemplate world) {
        long[] part = sort(
                world,
                IntStream.range(0, KEYS)
                        .filter(index -> index % world.size() == world.rank())
                        .mapToLong(SampleSort::key)
                        .toArray());
        long[] before = {part.length};
        world.exclusiveScan(TypedBuffer.of(before), TypedBuffer.of(before), ReduceOp.SUM);
        long middle = KEYS / 2 - before[0];
        return "The median of " + KEYS + " keys is "
                + world.allReduce(middle >= 0 && middle < part.length ? part[(int) middle] : 0, ReduceOp.SUM);
    }
}
