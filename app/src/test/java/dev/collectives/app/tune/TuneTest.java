package dev.collectives.app.tune;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.collectives.app.console.ConsoleReply;
import dev.collectives.internal.cost.CostModel;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.tooling.CostModelFit;
import dev.collectives.internal.tooling.ProfileMerge;
import dev.collectives.plan.Cost;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TuneTest {
    private static final Profile PLAIN = Profile.BUILT_IN;

    private static Profile measured(int ranks, boolean rings, double slowness) {
        return new Profile(
                PLAIN.sharedMemory().scaled(rings ? slowness : 1, 1),
                PLAIN.network().scaled(rings ? 1 : slowness, 1),
                rings
                        ? PLAIN.transfers().withRing(slowness, slowness)
                        : PLAIN.transfers().withUcx(slowness, slowness),
                List.of(new Profile.Timing(
                        new Profile.Setting(ranks, 1, rings), "barrier", "tree:2", List.of(8L), List.of(slowness))));
    }

    @Test
    void tuningAgainKeepsOtherWorldsAndTheModelsOfTheSmallestOnEachLink() {
        Profile all = Stream.of(
                        measured(4, true, 2),
                        measured(2, true, 3),
                        measured(16, true, 4),
                        measured(8, false, 5),
                        measured(4, true, 6))
                .reduce(ProfileMerge::of)
                .orElseThrow();

        assertThat(all.timings()).map(timing -> timing.nanos().getFirst()).containsExactly(3.0, 4.0, 5.0, 6.0);
        assertThat(all.sharedMemory()).isEqualTo(measured(2, true, 3).sharedMemory());
        assertThat(all.network()).isEqualTo(measured(8, false, 5).network());
        assertThat(all.transfers()).isEqualTo(PLAIN.transfers().withRing(3, 3).withUcx(5, 5));
    }

    @Test
    void aCheckedChoiceHasTheManualsJsonAndALineWithItsRatio() {
        String json = """
                [{"op":"allreduce","ranks":2,"bytes":8,"chosen":"ring","chosenMicros":3.0,"best":"direct","bestMicros":2.0}]""";

        ChoiceCheck choice = ConsoleReply.of(json).as(ChoiceCheck[].class)[0];

        assertThat(ConsoleReply.json(List.of(choice)).text()).isEqualToIgnoringWhitespace(json);
        assertThat(choice.line())
                .isEqualToNormalizingWhitespace(
                        "allreduce 2 ranks 8 bytes ring 3.00 us best direct 2.00 us ratio 1.50");
    }

    @Test
    void aFittedModelPredictsItsSamples() {
        CostModel truth = PLAIN.network().scaled(0.1, 3);
        List<Cost> costs = List.of(new Cost(1, 1, 1, 1), new Cost(2, 6, 1.5, 0.75), new Cost(6, 6, 1.5, 0));
        CostModelFit fit = new CostModelFit();
        costs.forEach(cost -> LongStream.of(8, 4096, 1 << 20)
                .forEach(bytes ->
                        fit.add(cost, bytes, truth.estimate("", cost).time().at(bytes))));

        CostModel fitted = fit.from(PLAIN.network());

        for (long bytes : new long[] {8, 65_536, 16 << 20}) {
            double expected = truth.estimate("", costs.get(1)).time().at(bytes);
            assertThat(fitted.estimate("", costs.get(1)).time().at(bytes)).isCloseTo(expected, within(expected / 10));
        }
    }
}
