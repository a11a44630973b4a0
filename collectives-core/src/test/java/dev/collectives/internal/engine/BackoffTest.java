package dev.collectives.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackoffTest {
    @ParameterizedTest
    @CsvSource({"false, false, , 20", "true, false, , 2", "false, true, , 2", "true, true, PT1S, 1000"})
    void aCallerKeepsItsCoreForAsLongAsTheHostOrTheUserAllows(
            boolean oversubscribed, boolean underQuota, Duration spin, long millis) {
        Backoff backoff = new Backoff(oversubscribed, underQuota, spin);

        assertThat(backoff.spins(1)).isEqualTo(!oversubscribed);
        assertThat(backoff.sleepNanos(millis * 1_000_000 - 1)).isZero();
        assertThat(backoff.sleepNanos(millis * 1_000_000)).isPositive();
        assertThat(backoff.backgroundSleepNanos(2_000_000)).isPositive();
    }

    @Test
    void withNoTimeToSpinACallerSleepsAtOnce() {
        Backoff backoff = new Backoff(false, false, Duration.ZERO);

        assertThat(backoff.spins(1)).isFalse();
        assertThat(backoff.sleepNanos(0)).isPositive();
    }
}
