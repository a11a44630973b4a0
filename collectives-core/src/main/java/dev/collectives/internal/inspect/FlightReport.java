package dev.collectives.internal.inspect;

import dev.collectives.internal.flight.Diagnosis;
import dev.collectives.internal.flight.RankSnapshot;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The latest calls of every rank, with a diagnosis.
 *
 * @param verdict the first finding, or a sentence that says that there is none
 */
public record FlightReport(String verdict, List<String> findings, List<Rank> ranks) implements Report {
    private static final int CALLS_SHOWN = 3;

    /** One rank's calls. If the rank did not answer, {@code problem} says why. */
    public record Rank(
            int rank,
            String host,
            boolean answered,
            @Nullable String problem,
            List<Call> calls) {}

    /** One call. {@code entered} is converted to the clock of the rank that made this report. */
    public record Call(
            String group,
            long sequence,
            String signature,
            String algorithm,
            Instant entered,
            double micros,
            String state) {}

    static FlightReport of(List<RankSnapshot> snapshots, long now) {
        Instant zero = Instant.now().minusNanos(now);
        List<String> findings = Diagnosis.of(snapshots);
        return new FlightReport(
                findings.isEmpty() ? Diagnosis.NO_FINDINGS : findings.getFirst(),
                findings,
                snapshots.stream()
                        .map(rank -> new Rank(
                                rank.rank(),
                                rank.process().placement().hostName(),
                                rank.problem() == null,
                                rank.problem(),
                                calls(rank, zero)))
                        .toList());
    }

    private static List<Call> calls(RankSnapshot rank, Instant zero) {
        return rank.groups().stream()
                .flatMap(group -> group.calls().stream()
                        .map(call -> new Call(
                                group.name(),
                                call.sequence(),
                                call.signature(),
                                call.algorithm(),
                                zero.plusNanos(call.enteredAt() + rank.clockOffset()),
                                call.nanos() / 1e3,
                                call.state().name().toLowerCase(Locale.ROOT))))
                .sorted(Comparator.comparing(Call::entered))
                .toList();
    }

    @Override
    public String text() {
        TextTable table = new TextTable("rank", "host", "group", "#", "call", "algorithm", "ms", "state");
        for (Rank rank : ranks) {
            if (!rank.answered) {
                table.row(rank.rank, rank.host, "", "", "", "", "", "no answer");
            }
            rank.calls
                    .subList(Math.max(0, rank.calls.size() - CALLS_SHOWN), rank.calls.size())
                    .forEach(call -> table.row(
                            rank.rank,
                            rank.host,
                            call.group,
                            call.sequence,
                            call.signature,
                            call.algorithm,
                            String.format(Locale.ROOT, "%.3f", call.micros / 1e3),
                            call.state));
        }
        return Stream.concat(Stream.of(verdict), findings.stream().skip(1))
                        .map(TextTable::sanitize)
                        .collect(Collectors.joining("\n", "Verdict: ", "\n\n"))
                + table;
    }
}
