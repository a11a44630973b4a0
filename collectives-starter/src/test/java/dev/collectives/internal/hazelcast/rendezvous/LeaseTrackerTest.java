package dev.collectives.internal.hazelcast.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.internal.time.Timeouts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LeaseTrackerTest {
    private final FakeTicker ticker = new FakeTicker();
    private final LeaseTracker<Map.Entry<String, Long>> tracker =
            new LeaseTracker<>(ticker, Map.Entry::getKey, Map.Entry::getValue);

    @Test
    void anEntryIsAliveFromARenewalUntilTheWindowEnds() {
        assertThat(isAlive(1)).as("an entry that was never seen to change").isFalse();
        assertThat(isAlive(2)).isTrue();

        ticker.advance(Timeouts.RENDEZVOUS_LIVENESS.minusNanos(1));
        assertThat(isAlive(2)).isTrue();
        ticker.advance(Duration.ofNanos(1));
        assertThat(isAlive(2)).isFalse();

        assertThat(isAlive(3)).isTrue();
    }

    @Test
    void anEntryThatVanishedMustBeRenewedAgain() {
        isAlive(1);
        assertThat(isAlive(2)).isTrue();

        tracker.recentlyRenewed(List.of());

        assertThat(isAlive(3)).isFalse();
        assertThat(isAlive(4)).isTrue();
    }

    private boolean isAlive(long sequence) {
        return !tracker.recentlyRenewed(List.of(Map.entry("process", sequence))).isEmpty();
    }
}
