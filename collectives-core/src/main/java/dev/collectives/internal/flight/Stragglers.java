package dev.collectives.internal.flight;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * The ranks of a group that steadily enter its calls after the others.
 *
 * @param lostNanos how long the earliest rank has waited for the worst straggler, summed over the recorded calls
 */
record Stragglers(long lostNanos, List<Integer> ranks, int percent, long medianNanos) {
    private static final long NOTICEABLE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final int MIN_LATE_CALLS = 10;

    /** A rank whose delay is at least this share of the worst rank's is named too. */
    private static final double SHARE_OF_WORST = 0.8;

    /** The time at which a rank entered a call, on the collecting rank's clock. */
    record Arrival(int rank, long at) {}

    /** Finds the stragglers. Each list has all ranks' arrivals at one call. */
    static Optional<Stragglers> among(Collection<List<Arrival>> calls) {
        Map<Integer, List<Long>> delays = new TreeMap<>();
        for (List<Arrival> call : calls) {
            long first = call.stream().mapToLong(Arrival::at).min().orElseThrow();
            call.stream()
                    .filter(arrival -> arrival.at - first >= NOTICEABLE_NANOS)
                    .forEach(arrival -> delays.computeIfAbsent(arrival.rank, _ -> new ArrayList<>())
                            .add(arrival.at - first));
        }
        List<Long> worst = delays.values().stream()
                .max(Comparator.comparingLong(Stragglers::sum))
                .orElse(List.of());
        List<Integer> ranks = delays.entrySet().stream()
                .filter(rank -> (double) sum(rank.getValue()) >= SHARE_OF_WORST * (double) sum(worst))
                .map(Map.Entry::getKey)
                .toList();
        // If all ranks are about equally late in turn, none is to blame.
        if (worst.size() < MIN_LATE_CALLS
                || ranks.size() == calls.iterator().next().size()) {
            return Optional.empty();
        }
        return Optional.of(new Stragglers(
                sum(worst),
                ranks,
                worst.size() * 100 / calls.size(),
                worst.stream().sorted().toList().get(worst.size() / 2)));
    }

    private static long sum(List<Long> values) {
        return values.stream().mapToLong(Long::longValue).sum();
    }
}
