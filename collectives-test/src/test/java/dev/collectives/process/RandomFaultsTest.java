package dev.collectives.process;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.collectives.Soak;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Strikes worlds of real processes with random faults, a third of them under a full heap or busy carriers.
 *
 * <p>{@code -Dfaults.seed}, {@code -Dfaults.first}, {@code -Dfaults.count} and {@code -Dfaults.link} choose the faults.
 * The link is {@code ucx} or {@code socket}, whose JVMs deny native access. They repeat a fault,
 * though not its exact timing. {@code -Dfaults.failure-timeout} makes room on a host that is overloaded.
 */
@Tag("slow")
class RandomFaultsTest {
    private static final long SEED = Long.getLong("faults.seed", Long.getLong("tests.seed", 1));
    private static final int FIRST = Integer.getInteger("faults.first", 0);
    private static final int COUNT = Integer.getInteger("faults.count", Soak.size(12, 1000));

    /** A run goes on after a failure, because another run would take as long to find the next. */
    private static final int MAX_FAILURES = 3 + COUNT / 100;

    @AutoClose
    private final FaultyJvms jvms = new FaultyJvms();

    @ParameterizedTest(name = "on UCX: {0}")
    @ValueSource(booleans = {true, false})
    @Timeout(value = 2, unit = TimeUnit.HOURS) // Each wait has a short deadline of its own.
    void noFaultEndsInAHangACrashALeakOrAWrongResult(boolean onUcx) throws Exception {
        long start = System.nanoTime();
        List<Fault> passed = new ArrayList<>();
        List<String> failures = new ArrayList<>();
        assumeTrue(
                System.getProperty("faults.link", onUcx ? "ucx" : "socket").equals("ucx") == onUcx,
                "faults.link names the other link");
        for (int number = FIRST; number < FIRST + COUNT && failures.size() < MAX_FAILURES; number++) {
            Fault fault = Fault.of(SEED, number, onUcx);
            FaultTrial trial = new FaultTrial(SEED, fault, jvms.cast(fault));
            long began = System.nanoTime();
            try {
                trial.run();
                passed.add(fault);
                System.out.printf("%d ms: %s%n", (System.nanoTime() - began) / 1_000_000, fault);
            } catch (AssertionError e) {
                String failure = "-Dfaults.seed=%d -Dfaults.first=%d -Dfaults.count=1 is %s:%n%s"
                        .formatted(SEED, number, fault, e.getMessage());
                failures.add(failure);
                System.out.println(failure + trial.evidence());
                jvms.close();
            }
        }
        jvms.close();

        System.out.printf(
                "%d faults passed and %d failed in %d s, with seed %d and %d JVMs%n%s%n%s%n%s%n",
                passed.size(),
                failures.size(),
                Duration.ofNanos(System.nanoTime() - start).toSeconds(),
                SEED,
                jvms.started(),
                countBy(passed, Fault::kind),
                countBy(passed, Fault::pressure),
                countBy(passed, Fault::link));
        assertThat(failures).isEmpty();
        assertThat(jvms.orphanedSegments()).as("segments left by seed %d", SEED).isEmpty();
    }

    private static Map<Object, Long> countBy(List<Fault> faults, Function<Fault, Object> trait) {
        return faults.stream().collect(groupingBy(trait, TreeMap::new, counting()));
    }
}
