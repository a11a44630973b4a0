package dev.collectives.internal.inspect;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A flight record in Chrome's trace format. Each rank is a process there, and each group is a thread. */
public record Timeline(List<Map<String, Object>> traceEvents, String displayTimeUnit) implements Report {
    static Timeline of(FlightReport flight) {
        Instant start = flight.ranks().stream()
                .flatMap(rank -> rank.calls().stream())
                .map(FlightReport.Call::entered)
                .min(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        List<Map<String, Object>> events = new ArrayList<>();
        for (FlightReport.Rank rank : flight.ranks()) {
            events.add(metadataEvent(
                    "process_name",
                    rank.rank(),
                    0,
                    "rank %d on %s%s".formatted(rank.rank(), rank.host(), rank.answered() ? "" : " (no answer)")));
            List<String> groups = rank.calls().stream()
                    .map(FlightReport.Call::group)
                    .distinct()
                    .sorted()
                    .toList();
            groups.forEach(
                    group -> events.add(metadataEvent("thread_name", rank.rank(), groups.indexOf(group), group)));
            rank.calls()
                    .forEach(call -> events.add(Map.of(
                            "ph",
                            "X",
                            "name",
                            call.signature(),
                            "cat",
                            call.group(),
                            "pid",
                            rank.rank(),
                            "tid",
                            groups.indexOf(call.group()),
                            "ts",
                            Duration.between(start, call.entered()).toNanos() / 1e3,
                            "dur",
                            call.micros(),
                            "args",
                            Map.of(
                                    "sequence",
                                    call.sequence(),
                                    "algorithm",
                                    call.algorithm(),
                                    "state",
                                    call.state()))));
        }
        return new Timeline(events, "ms");
    }

    private static Map<String, Object> metadataEvent(String what, int process, int thread, String name) {
        return Map.of("ph", "M", "name", what, "pid", process, "tid", thread, "args", Map.of("name", name));
    }

    @Override
    public String text() {
        return json();
    }
}
