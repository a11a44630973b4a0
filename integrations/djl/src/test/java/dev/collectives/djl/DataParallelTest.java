package dev.collectives.djl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Block;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.nn.norm.BatchNorm;
import ai.djl.training.dataset.ArrayDataset;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.test.TestCluster;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Ranks are threads here, which take turns at the JVM's one gradient collector. */
class DataParallelTest {
    /** How many rows of each batch rank 0 takes, of 10. */
    private static final int[] CUTS = {0, 3, 10, 5, 1, 0, 9, 10, 7, 2};

    private static final int BATCH = 10;

    enum Variant {
        PLAIN,
        FROZEN_FIRST_LAYER,
        TRANSPOSED_WEIGHT
    }

    private static Network network(Variant variant, int seed) {
        Network network = new Network(Network.perceptron(8), seed, variant == Variant.TRANSPOSED_WEIGHT);

        network.firstLayer().freezeParameters(variant == Variant.FROZEN_FIRST_LAYER);
        return network;
    }

    @ParameterizedTest
    @EnumSource
    void unevenAndEmptySharesLearnWhatOneTrainerLearnsFromTheWholeBatches(Variant variant) {
        double[] expected;
        try (Network whole = network(variant, 0)) {
            double[] initial = whole.parameters();
            for (int step = 0; step < 3 * CUTS.length; step++) {
                whole.backward(step * BATCH, (step + 1) * BATCH);
                whole.trainer.step();
            }
            expected = whole.parameters();
            assertThat(Math.abs(expected[expected.length - 1] - initial[initial.length - 1]))
                    .isGreaterThan(0.01);
        }

        List<double[]> learned = TestCluster.call(2, world -> {
            try (Network network = network(variant, world.rank())) {
                DataParallel parallel = DataParallel.of(world, network.trainer);
                for (int step = 0; step < 3 * CUTS.length; step++) {
                    int cut = step * BATCH + CUTS[step % CUTS.length];
                    int from = world.rank() == 0 ? step * BATCH : cut;
                    int to = world.rank() == 0 ? cut : (step + 1) * BATCH;
                    network.backward(from, to);
                    parallel.step(to - from);
                    parallel.step(0);
                }
                return network.parameters();
            }
        });

        assertThat(learned.getFirst()).containsExactly(expected, within(1e-4)).isEqualTo(learned.getLast());
    }

    @Test
    void aLayerThatThawsLaterIsTrainedOnARankWithoutSamples() {
        List<double[]> learned = TestCluster.call(2, world -> {
            try (Network network = network(Variant.FROZEN_FIRST_LAYER, world.rank())) {
                DataParallel parallel = DataParallel.of(world, network.trainer);
                double frozen = network.parameters()[0];
                network.firstLayer().freezeParameters(false);
                network.backward(0, world.rank() * BATCH);

                parallel.step(world.rank() * BATCH);
                assertThat(network.parameters()[0]).isNotEqualTo(frozen);
                return network.parameters();
            }
        });

        assertThat(learned.getFirst()).isEqualTo(learned.getLast());
    }

    @Test
    void runningStatisticsAreAveragedByTheirSamples() {
        Block norm = BatchNorm.builder().build();
        float[] expected;
        try (Network whole = new Network(
                new SequentialBlock().add(norm).add(Linear.builder().setUnits(1).build()))) {
            whole.backward(0, BATCH);
            expected = norm.getParameters().get("runningMean").getArray().toFloatArray();
        }

        TestCluster.run(3, world -> {
            Block own = BatchNorm.builder().build();
            try (Network network = new Network(new SequentialBlock()
                    .add(own)
                    .add(Linear.builder().setUnits(1).build()))) {
                DataParallel parallel = DataParallel.of(world, network.trainer);
                int[] cuts = {0, 0, 3, BATCH};
                network.backward(cuts[world.rank()], cuts[world.rank() + 1]);
                parallel.step(cuts[world.rank() + 1] - cuts[world.rank()]);

                assertThat(own.getParameters().get("runningMean").getArray().toFloatArray())
                        .containsExactly(expected, within(1e-6f));
            }
        });
    }

    @Test
    void stepsLeaveNoArrayBehindAndManyGradientsTakeOneCall() {
        TestCluster.run(2, world -> {
            try (Network network = network(Variant.TRANSPOSED_WEIGHT, 0)) {
                List<String> calls = new ArrayList<>();
                DataParallel parallel = DataParallel.of(recording(world, calls::add), network.trainer);
                int[] arrays = new int[4];
                for (int step = 0; step < arrays.length; step++) {
                    calls.clear();
                    network.backward(0, BATCH);
                    parallel.step(BATCH);
                    arrays[step] =
                            network.model.getNDManager().getManagedArrays().size();
                }

                assertThat(arrays[3]).isEqualTo(arrays[1]);
                assertThat(calls)
                        .filteredOn(name -> name.startsWith("all") || name.equals("broadcast"))
                        .containsExactly("allGather", "allReduce");
            }
        });
    }

    private static CollectiveTemplate recording(CollectiveTemplate world, Consumer<String> names) {
        return (CollectiveTemplate) Proxy.newProxyInstance(
                CollectiveTemplate.class.getClassLoader(),
                new Class<?>[] {CollectiveTemplate.class},
                (_, method, arguments) -> {
                    names.accept(method.getName());
                    return method.invoke(world, arguments);
                });
    }

    @Test
    void modelsThatDifferAreRefusedByParameterNameOnAllRanks() {
        TestCluster.run(2, world -> {
            try (Network other = new Network(Network.perceptron(8 + world.rank()));
                    Network same = network(Variant.PLAIN, 0)) {
                assertThatThrownBy(() -> DataParallel.of(world, other.trainer))
                        .isInstanceOf(CollectiveMismatchException.class)
                        .hasMessageContainingAll("'01Linear_weight' (8, 4)", "rank 1 has '01Linear_weight' (9, 4)");

                DataParallel parallel = DataParallel.of(world, same.trainer);
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> parallel.step(-world.rank()))
                        .withMessageContaining("rank 1 has -1");
                same.firstLayer().freezeParameters(world.rank() == 1);
                assertThatThrownBy(() -> parallel.step(1)).hasMessageContainingAll("01Linear_weight", "frozen");

                if (world.rank() == 1) {
                    ((SequentialBlock) same.model.getBlock())
                            .add(Linear.builder().setUnits(1).build());
                }
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> DataParallel.of(world, same.trainer))
                        .withMessageContaining("rank 1 has not initialized '04Linear_bias'");
                assertThatThrownBy(() -> parallel.fit(1, other.dataset(20 + world.rank(), false)))
                        .hasMessageContaining("[20, 21]");
                assertThat(world.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
            }
        });
    }

    @Test
    void ranksOfOneJvmFitAModelWithBatchNormToShuffledBatches() {
        List<double[]> learned = TestCluster.call(3, world -> {
            try (Network network = new Network(
                    new SequentialBlock().add(BatchNorm.builder().build()).add(Network.perceptron(3)),
                    world.rank(),
                    false)) {
                DataParallel.of(world, network.trainer).fit(5, network.dataset(23, true));
                return network.parameters();
            }
        });

        assertThat(learned).containsOnly(learned.getFirst());
        assertThat(learned.getFirst()).doesNotContain(Double.NaN, 0);
    }

    @Test
    void aNewTrainerBesideAUsedOneIsRefusedSinceTheirMomentumDiffers() {
        TestCluster.run(2, world -> {
            try (Network used = network(Variant.PLAIN, 0);
                    Network fresh = network(Variant.PLAIN, 0)) {
                DataParallel.of(world, used.trainer).fit(1, used.dataset(20, false));

                assertThatThrownBy(() -> DataParallel.of(world, (world.rank() == 0 ? used : fresh).trainer))
                        .hasMessageContainingAll("steps", "[2, 0]");
            }
        });
    }

    @Test
    void sharesCoverEveryShuffledBatchOnceAndAvoidSingleSamplesIfAsked() {
        List<List<List<Long>>> shares = TestCluster.call(3, world -> {
            try (Network network = network(Variant.PLAIN, 0)) {
                return Shares.draw(world, network.dataset(23, true), 2).all();
            }
        });

        assertThat(shares.stream()
                        .flatMap(List::stream)
                        .flatMap(List::stream)
                        .mapToInt(Long::intValue)
                        .sorted()
                        .toArray())
                .isEqualTo(IntStream.range(0, 23).toArray());
        assertThat(shares)
                .map(rank -> rank.stream().map(List::size).toList())
                .containsExactly(List.of(3, 3, 3), List.of(3, 3, 0), List.of(4, 4, 0));
    }

    @Test
    void aRankThatCannotLoadItsShareFreesTheOthers() {
        TestCluster.run(2, world -> {
            try (Network network = network(Variant.PLAIN, 0);
                    NDManager data = network.model.getNDManager().newSubManager()) {
                // Only rank 0 has a share of a batch of one, and its rows are too wide for the model.
                NDArray wide = data.ones(new Shape(1, 77));
                ArrayDataset dataset = new ArrayDataset.Builder()
                        .setData(wide)
                        .optLabels(wide)
                        .setSampling(1, false)
                        .build();

                assertThatThrownBy(() -> DataParallel.of(world, network.trainer).fit(1, dataset))
                        .hasMessageContaining("77")
                        .matches(failure -> (failure instanceof CollectiveException) == (world.rank() == 1));
            }
        });
    }
}
