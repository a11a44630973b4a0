package dev.collectives.djl;

import ai.djl.nn.Block;
import ai.djl.nn.SymbolBlock;
import ai.djl.training.EasyTrain;
import ai.djl.training.Trainer;
import ai.djl.training.dataset.Batch;
import ai.djl.training.dataset.RandomAccessDataset;
import ai.djl.translate.TranslateException;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Trains one model on all ranks, each with its share of every batch. All ranks make the same calls, and keep the same
 * parameters. An instance belongs to one thread.
 *
 * {@snippet :
 * DataParallel parallel = DataParallel.of(collectives, trainer);
 * try (GradientCollector collector = trainer.newGradientCollector()) {
 *     collector.backward(trainer.getLoss().evaluate(labels, trainer.forward(data)));
 * }
 * parallel.step(samples);
 * }
 */
public final class DataParallel {
    private static final Logger LOG = LoggerFactory.getLogger(DataParallel.class);

    /** The steps that each trainer has taken here. Its optimizer's state depends on them, and DJL does not reveal that. */
    private static final Map<Trainer, Long> STEPS = Collections.synchronizedMap(new WeakHashMap<>());

    private final CollectiveTemplate collectives;
    private final Trainer trainer;
    private Replica replica;

    private DataParallel(CollectiveTemplate collectives, Trainer trainer) {
        this.collectives = Objects.requireNonNull(collectives, "collectives");
        this.trainer = Objects.requireNonNull(trainer, "trainer");
        replica = new Replica(trainer);
    }

    /**
     * Gives every rank the parameters of rank 0. The trainer must be initialized, and have one device. No gradient
     * collector may be open. An optimizer's state is not copied, so after a change of ranks, give all a new trainer with a
     * new optimizer.
     *
     * @throws CollectiveMismatchException if the ranks' models differ, with the name of the first such parameter, or if their trainers have taken different numbers of steps
     * @throws IllegalArgumentException if a rank's trainer cannot be used. The ranks stay usable after either
     */
    public static DataParallel of(CollectiveTemplate collectives, Trainer trainer) {
        DataParallel parallel = new DataParallel(collectives, trainer);
        parallel.orAbort(parallel.replica::attachGradients);
        parallel.replica.requireSameOn(collectives);
        parallel.requireSame(
                STEPS.getOrDefault(trainer, 0L),
                "the steps that their trainers have taken",
                "Give every rank a new trainer with a new optimizer");
        if (hasImportedBlock(trainer.getModel().getBlock())) {
            LOG.warn(
                    "DJL does not reveal the buffers of an imported model, such as the running statistics of its batch norm. They follow each rank's own samples, so save or evaluate the model on one rank");
        }
        parallel.orAbort(() -> parallel.replica.broadcast(collectives));
        return parallel;
    }

    /**
     * Averages the ranks' gradients and running statistics, and steps the trainer. Call it in place of {@link
     * Trainer#step}, once the gradient collector is closed. If no rank has samples, it does nothing.
     *
     * @param samples how many samples this rank's loss was the mean of, which is its weight. A rank with 0 needs no
     *     backward pass
     * @throws CollectiveMismatchException if the ranks have since frozen different parameters
     */
    public void step(int samples) {
        Replica now = new Replica(trainer);
        if (now.fingerprint() != replica.fingerprint()) {
            orAbort(now::attachGradients);
        }
        replica = now;
        int size = collectives.size();
        long[] all = new long[2 * size];
        collectives.allGather(TypedBuffer.of(new long[] {samples, now.fingerprint()}), TypedBuffer.of(all));
        long[] counts =
                IntStream.range(0, size).mapToLong(rank -> all[2 * rank]).toArray();
        for (int rank = 0; rank < size; rank++) {
            if (counts[rank] < 0) {
                throw new IllegalArgumentException(
                        "The samples are 0 or more, but rank %d has %d".formatted(rank, counts[rank]));
            }
        }
        if (IntStream.range(0, size).anyMatch(rank -> all[2 * rank + 1] != all[1])) {
            now.requireSameOn(collectives);
        }
        long total = LongStream.of(counts).sum();
        if (total > 0) {
            int firstWithSamples = IntStream.range(0, size)
                    .filter(rank -> counts[rank] > 0)
                    .findFirst()
                    .orElseThrow();
            orAbort(() -> now.average(collectives, (double) samples / (double) total, firstWithSamples));
            trainer.step();
            STEPS.merge(trainer, 1L, Long::sum);
        }
    }

    /**
     * Trains as {@link EasyTrain#fit} does. Every rank passes the same dataset. Rank 0's sampler chooses the batches, and
     * each rank loads only its share of them. Listeners see only that share.
     *
     * @throws CollectiveMismatchException if the ranks' datasets differ in size
     * @throws UncheckedIOException if this rank cannot prepare the dataset. Any such failure aborts the other ranks' calls
     */
    public void fit(int epochs, RandomAccessDataset dataset) {
        if (epochs < 0) {
            throw new IllegalArgumentException("The epochs are 0 or more, but got " + epochs);
        }
        orAbort(dataset::prepare);
        requireSame(
                dataset.size(),
                "the size of their dataset",
                "Give each the whole dataset, or call step for batches of your own");
        orAbort(() -> {
            for (int epoch = 0; epoch < epochs; epoch++) {
                // Batch norm refuses a single sample.
                runEpoch(dataset, Shares.draw(collectives, dataset, replica.hasStatistics() ? 2 : 1));
                trainer.notifyListeners(listener -> listener.onEpoch(trainer));
            }
        });
    }

    /** All ranks call this, and all throw the same.  */
    private void requireSame(long value, String what, String fix) {
        long[] values = new long[collectives.size()];
        collectives.allGather(TypedBuffer.of(new long[] {value}), TypedBuffer.of(values));
        List<Integer> differing = IntStream.range(0, values.length)
                .filter(rank -> values[rank] != values[0])
                .boxed()
                .toList();
        if (!differing.isEmpty()) {
            throw new CollectiveMismatchException(
                    "The ranks differ in %s: %s. %s".formatted(what, Arrays.toString(values), fix), differing);
        }
    }

    private static boolean hasImportedBlock(Block block) {
        return block instanceof SymbolBlock
                || block.getChildren().values().stream().anyMatch(DataParallel::hasImportedBlock);
    }

    private void runEpoch(RandomAccessDataset dataset, Shares shares) throws IOException, TranslateException {
        Iterator<Batch> batches = dataset.getData(
                        trainer.getManager(),
                        shares,
                        trainer.getExecutorService().orElse(null))
                .iterator();
        for (List<Long> share : shares.all()) {
            if (!share.isEmpty()) {
                try (Batch batch = batches.next()) {
                    synchronized (Replica.COLLECTOR) {
                        EasyTrain.trainBatch(trainer, batch);
                    }
                }
            }
            step(share.size());
        }
        // DJL frees an iterator's memory when it is asked for more than it has.
        var _ = batches.hasNext();
    }

    private interface Work {
        void run() throws IOException, TranslateException;
    }

    /** A failure on this rank alone must not leave the others waiting until their deadline. */
    private void orAbort(Work work) {
        try {
            work.run();
        } catch (CollectiveException sharedByAll) {
            throw sharedByAll;
        } catch (IOException e) {
            collectives.abort(e);
            throw new UncheckedIOException(e);
        } catch (TranslateException e) {
            collectives.abort(e);
            throw new IllegalStateException("The dataset cannot be read: " + e.getMessage(), e);
        } catch (RuntimeException | Error e) {
            collectives.abort(e);
            throw e;
        }
    }
}
