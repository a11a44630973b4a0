package dev.collectives.internal.tooling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.collectives.internal.cost.CostModel;
import dev.collectives.internal.cost.Profile;
import dev.collectives.plan.Cost;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CostModelFitTest {
    private static final Profile PLAIN = Profile.BUILT_IN;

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
