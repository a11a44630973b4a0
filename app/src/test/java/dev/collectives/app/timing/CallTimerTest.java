package dev.collectives.app.timing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.collectives.test.TestCluster;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The timer checks its own results, so a measurement means that they were right. No test here asserts on speed. */
class CallTimerTest {
    private static final int BYTES = 1 << 17;
    private static final int ROUNDS = 6;

    @ParameterizedTest
    @CsvSource({
        "3, HEAP, ALL_TO_ALL, ASYNC, 2",
        "2, NATIVE, GATHER, BLOCKING, 1",
        "2, SHARED, ALL_REDUCE, PERSISTENT, 1",
        "3, NATIVE, PINGPONG, BLOCKING, 2",
        "2, HEAP, EXCHANGE, BLOCKING, 1",
        "3, SHARED, STREAM, BLOCKING, 16",
        "2, HEAP, VARIED, BLOCKING, 8.5",
        "2, HEAP, LAYERS, BLOCKING, 8.5",
        "2, HEAP, LATE, BLOCKING, 1"
    })
    void reportsBusBandwidth(int ranks, BufferLocation memory, TimedOperation operation, CallMode form, double blocks) {
        TestCluster.run(ranks, world -> {
            try (CallTimer timer =
                    new CallTimer(world, new BenchmarkCase(operation, BYTES, ElementType.DOUBLE, form), memory)) {
                Measurement measured = timer.measure(ROUNDS);

                assertThat(measured.bytes()).isEqualTo(BYTES);
                assertThat(measured.medianMicros()).isPositive().isLessThanOrEqualTo(measured.p99Micros());
                assertThat(measured.busGigabytesPerSecond() * measured.medianMicros() * 1e3)
                        .isCloseTo(blocks * BYTES, withinPercentage(0.01));
            }
        });
    }
}
