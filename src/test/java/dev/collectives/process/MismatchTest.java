package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.ScriptedRank;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
@Timeout(300)
@Isolated("It has a deadline of three seconds")
class MismatchTest {
    private static final Map<String, List<String>> BOTH_CALLS = Map.of(
            "count", List.of("100 FLOAT32", "200 FLOAT32"),
            "algorithm", List.of("(1 FLOAT32", "1048576 FLOAT32"),
            "type", List.of("INT32", "FLOAT32"),
            "operator", List.of("MAX", "SUM"),
            "root", List.of("root 1", "root 0"),
            "operation", List.of("broadcast", "allReduce"));

    @ParameterizedTest
    @EnumSource
    void everyRankSeesBothCallsWithinThreeSeconds(Job.Link link) throws Exception {
        try (Job job = new Job(ScriptedRank.class, 4, link.property, Job.coordinator())) {
            List<RankProcess> ranks = job.form(4);
            for (var difference : new TreeMap<>(BOTH_CALLS).entrySet()) {
                Instant start = Instant.now();

                assertThat(Job.ask(ranks, "differ " + difference.getKey()))
                        .allSatisfy(failure -> assertThat(failure)
                                .startsWith("CollectiveMismatchException [0]")
                                .contains(difference.getValue()));
                assertThat(Duration.between(start, Instant.now())).isLessThan(Duration.ofSeconds(3));
                assertThat(Job.ask(ranks, "sum")).containsOnly("10");
            }
        }
    }
}
