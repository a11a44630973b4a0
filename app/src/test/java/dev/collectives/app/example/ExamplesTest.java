package dev.collectives.app.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.test.TestCluster;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;

/** Each example on several ranks, against a plain loop. */
class ExamplesTest {
    @Test
    void logisticRegression() {
        int steps = 4;
        double[] weights = new double[LogisticRegression.FEATURES];
        List<double[]> rows = IntStream.range(0, LogisticRegression.ROWS)
                .mapToObj(LogisticRegression::row)
                .toList();
        for (int step = 0; step < steps; step++) {
            double[] before = weights.clone();
            for (double[] row : rows) {
                double error = LogisticRegression.probability(before, row) - LogisticRegression.label(row);
                Arrays.setAll(weights, i -> weights[i] - LogisticRegression.RATE * error * row[i] / rows.size());
            }
        }

        assertThat(TestCluster.call(3, world -> LogisticRegression.train(world, steps)))
                .allSatisfy(trained -> assertThat(trained).containsExactly(weights, Offset.offset(1e-9)));
    }

    @Test
    void sampleSortWithRepeatedKeysAndAnEmptyRank() {
        IntFunction<long[]> keys =
                rank -> new Random(rank).longs(rank * 1000L, 0, 50).toArray();

        assertThat(TestCluster.call(4, world -> SampleSort.sort(world, keys.apply(world.rank()))).stream()
                        .flatMapToLong(LongStream::of)
                        .toArray())
                .isEqualTo(IntStream.range(0, 4)
                        .mapToObj(keys)
                        .flatMapToLong(LongStream::of)
                        .sorted()
                        .toArray());
    }

    @Test
    void heatStencil() {
        int side = HeatStencil.SIDE;
        int steps = side + 10; // Heat moves one row a step, so it crosses every border between ranks.
        double[] plate = new double[(side + 2) * side];
        Arrays.fill(plate, 0, side, HeatStencil.HOT);
        for (int step = 0; step < steps; step++) {
            double[] before = plate.clone();
            IntStream.range(side, (side + 1) * side)
                    .filter(cell -> (cell + 1) % side > 1)
                    .forEach(cell -> plate[cell] =
                            (before[cell - side] + before[cell + side] + before[cell - 1] + before[cell + 1]) / 4);
        }

        assertThat(TestCluster.call(3, world -> HeatStencil.simulate(world, steps)).stream()
                        .flatMapToDouble(DoubleStream::of)
                        .toArray())
                .isEqualTo(Arrays.copyOfRange(plate, side, (side + 1) * side));
    }
}
