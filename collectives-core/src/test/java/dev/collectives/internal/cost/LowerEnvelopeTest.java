package dev.collectives.internal.cost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LowerEnvelopeTest {
    private static long anySize(SplittableRandom random) {
        return random.nextLong(1L << random.nextInt(1, 40));
    }

    /**
     * Returns a curve that is straight, bent at a fragment size, or measured and so not monotonic. Some curves support
     * only a range of sizes.
     */
    private static Estimate anyEstimate(SplittableRandom random, int number) {
        Curve line = Curve.of(random.nextInt(4) * random.nextDouble(10_000), random.nextInt(4) * random.nextDouble());
        List<Long> sizes = LongStream.generate(() -> 1 + anySize(random))
                .limit(5)
                .sorted()
                .distinct()
                .boxed()
                .toList();
        Curve curve = switch (random.nextInt(4)) {
            case 0 -> line;
            case 1 -> line.repeatedEvery(sizes.getFirst());
            case 2 -> line.constantFrom(sizes.getLast()).plus(line);
            default ->
                Curve.through(
                        sizes,
                        sizes.stream()
                                .map(size -> (double) size * random.nextDouble() + random.nextDouble(5000))
                                .toList());
        };
        long from = anySize(random);
        return Estimate.of(
                "choice " + number,
                number == 0 || random.nextBoolean() ? curve : curve.within(from, from + anySize(random)));
    }

    @Test
    void theWinnerIsTheCheapestAtEverySize() {
        for (int seed = 0; seed < 3000; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            List<Estimate> choices = IntStream.range(0, random.nextInt(1, 9))
                    .mapToObj(number -> anyEstimate(random, number))
                    .toList();
            LowerEnvelope<Estimate> envelope = new LowerEnvelope<>(choices, choice -> choice);

            LongStream edges = Stream.concat(
                            envelope.ranges().stream().map(LowerEnvelope.Range::from),
                            choices.stream()
                                    .flatMap(choice -> choice.time().pieces().stream())
                                    .map(Curve.Piece::from))
                    .flatMapToLong(edge -> LongStream.of(Math.max(0, edge - 1), edge, edge + 1));
            for (long size : LongStream.concat(
                            edges, LongStream.generate(() -> anySize(random)).limit(50))
                    .toArray()) {
                double least = choices.stream()
                        .mapToDouble(choice -> choice.time().at(size))
                        .min()
                        .orElseThrow();
                assertThat(envelope.at(size).time().at(size))
                        .as("seed %d, %d bytes", seed, size)
                        .isLessThanOrEqualTo(least + Math.abs(least) * 1e-7 + 1e-6);
                assertThat(envelope.explain(size).getFirst()).isSameAs(envelope.at(size));
            }
        }
    }

    @Test
    void ofEqualChoicesTheFirstWinsAndAGapIsRefused() {
        Estimate first = Estimate.of("first", 1, 1);

        assertThat(new LowerEnvelope<>(List.of(first, Estimate.of("second", 1, 1)), choice -> choice).ranges())
                .containsExactly(new LowerEnvelope.Range<>(0, Long.MAX_VALUE, first));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new LowerEnvelope<>(List.of(first.within(0, 9)), choice -> choice))
                .withMessageContaining("10 bytes");
    }

    @Test
    void aPipelinePaysItsSlowestStageForEveryFragmentAndTheOthersOnce() {
        Curve time = Estimate.pipeline(100, Estimate.of("quick", 10, 1), Estimate.of("slow", 20, 3))
                .time();

        assertThat(time.at(50)).isEqualTo(60 + 170);
        assertThat(time.at(1000)).isCloseTo(110 + 10 * 320, within(1e-6));
    }
}
