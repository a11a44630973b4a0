package dev.collectives.djl;

import ai.djl.training.dataset.RandomAccessDataset;
import ai.djl.training.dataset.Sampler;
import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;

/**
 * One rank's share of each batch of an epoch. As a sampler, it gives the shares that are not empty.
 *
 * @param all the indexes of the records of each share
 */
record Shares(List<List<Long>> all) implements Sampler {

    /**
     * Has rank 0 draw an epoch's batches, since each process shuffles differently.
     *
     * @param least the fewest records in a share that is not empty, unless the whole batch has fewer
     */
    static Shares draw(CollectiveTemplate collectives, RandomAccessDataset dataset, int least) {
        // Each batch is its length, and then its indexes.
        LongStream.Builder drawn = LongStream.builder();
        if (collectives.rank() == 0) {
            samplerOf(dataset).sample(dataset).forEachRemaining(batch -> {
                drawn.add(batch.size());
                batch.forEach(drawn::add);
            });
        }
        long[] batches =
                collectives.allGatherV(TypedBuffer.of(drawn.build().toArray())).longs();
        List<List<Long>> shares = new ArrayList<>();
        for (int at = 0; at < batches.length; at += 1 + (int) batches[at]) {
            long length = batches[at];
            int ranks = Math.clamp(length / least, 1, collectives.size());
            int from = (int) (length * Math.min(collectives.rank(), ranks) / ranks);
            int to = (int) (length * Math.min(collectives.rank() + 1, ranks) / ranks);
            shares.add(
                    Arrays.stream(batches, at + 1 + from, at + 1 + to).boxed().toList());
        }
        return new Shares(shares);
    }

    /** The field is protected and has no getter. The only other way to learn the batches is to load them whole. */
    private static Sampler samplerOf(RandomAccessDataset dataset) {
        try {
            Field sampler = RandomAccessDataset.class.getDeclaredField("sampler");
            sampler.setAccessible(true);
            return (Sampler) sampler.get(dataset);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This version of DJL has no RandomAccessDataset.sampler", e);
        }
    }

    @Override
    public Iterator<List<Long>> sample(RandomAccessDataset dataset) {
        return all.stream().filter(share -> !share.isEmpty()).iterator();
    }

    @Override
    public int getBatchSize() {
        return all.stream().mapToInt(List::size).max().orElse(0);
    }
}
