package dev.collectives.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs the real engine through random schedules of faults. docs/failure.md says how to replay one. */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("tests.seed", 1) * 1_000_000;

    @Test
    void aFewSchedulesPass() {
        Long replayed = Long.getLong("simulation.seed");
        if (replayed != null) {
            Schedule.run(replayed, true);
        } else {
            assertThat(run(FIRST_SEED, 20)).containsKeys(Trace.Event.RIGHT_RESULT, Trace.Event.FAILED_CALL);
        }
    }

    @Test
    @Tag("slow")
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void manySchedulesPassAndReachEveryKindOfEvent() {
        int count = Integer.getInteger("simulation.count", Boolean.getBoolean("tests.soak") ? 10_000 : 250);
        Map<Trace.Event, Integer> events = run(FIRST_SEED, count);

        System.out.println(count + " schedules: " + events);
        assertThat(events).containsKeys(Trace.Event.values());
    }

    @Test
    void aSeedReplaysItsScheduleExactly() {
        List<Long> first = LongStream.range(0, 5)
                .mapToObj(seed -> Schedule.run(seed, false).digest())
                .toList();
        List<Long> second = LongStream.range(0, 5)
                .mapToObj(seed -> Schedule.run(seed, false).digest())
                .toList();

        assertThat(second).isEqualTo(first).doesNotHaveDuplicates();
    }

    private static Map<Trace.Event, Integer> run(long firstSeed, int count) {
        Map<Trace.Event, Integer> events = new EnumMap<>(Trace.Event.class);
        List<AssertionError> failures = new ArrayList<>();
        for (long seed = firstSeed; seed < firstSeed + count; seed++) {
            try {
                Schedule.run(seed, false).counts().forEach((event, times) -> events.merge(event, times, Integer::sum));
            } catch (AssertionError e) {
                System.out.println(e.getMessage() + ": " + e.getCause().getMessage() + " "
                        + e.getCause().getCause());
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            throw new AssertionError("%d of %d schedules fail".formatted(failures.size(), count), failures.getFirst());
        }
        return events;
    }
}
