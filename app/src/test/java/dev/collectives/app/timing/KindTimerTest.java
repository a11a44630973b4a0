package dev.collectives.app.timing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.test.TestCluster;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class KindTimerTest {
    /** The timer compares long calls, which take vectors and staging, with calls on one element. */
    @Test
    void everyKindIsTimedAndHasTheRightResult() {
        TestCluster.run(3, world -> {
            for (DataKind kind : DataKind.all()) {
                KindTimer timer = new KindTimer(world, kind, 48 << 10);
                assertThat(timer.medianMicros(1)).isPositive();
                timer.check();
            }
        });
    }
}
