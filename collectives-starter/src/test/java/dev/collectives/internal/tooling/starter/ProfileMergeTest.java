package dev.collectives.internal.tooling.starter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.cost.Profile;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProfileMergeTest {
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
}
