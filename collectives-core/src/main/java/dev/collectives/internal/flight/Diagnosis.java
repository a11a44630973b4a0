package dev.collectives.internal.flight;

import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.wire.GroupLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out from the ranks' snapshots which rank delays the others. All ranks here are world ranks. */
public final class Diagnosis {
    /**
     * The name of the group that orders jobs. Its ranks wake each other in turn, so their order of arrival means
     * nothing.
     */
    public static final String JOB_ORDER = "job order";

    public static final String ALL_WELL = "no rank is stuck or steadily late";

    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final List<Testimony> ranks;

    /** One rank's log of one group. */
    private record Witness(Testimony rank, GroupLog log) {
        long enteredAt(GroupLog.Call call) {
            return call.enteredAt() + rank.offset();
        }
    }

    /** A rank that is itself waiting is more likely a victim than the cause, so its finding is listed later. */
    private record Absence(boolean isWaiting, String text) {}

    private Diagnosis(List<Testimony> ranks) {
        this.ranks = ranks;
    }

    /** Returns the findings, with the most likely cause first. */
    public static List<String> of(List<Testimony> ranks) {
        return new Diagnosis(ranks).findings();
    }

    private List<String> findings() {
        Collection<List<Witness>> groups = ranks.stream()
                .flatMap(rank -> rank.groups().stream().map(log -> new Witness(rank, log)))
                .collect(Collectors.groupingBy(witness -> witness.log.id(), LinkedHashMap::new, Collectors.toList()))
                .values();
        return Stream.of(
                        ranks.stream()
                                .filter(rank -> rank.problem() != null)
                                .map(rank -> rank.who() + " " + rank.problem()),
                        groups.stream()
                                .flatMap(Diagnosis::absences)
                                .sorted(Comparator.comparing(Absence::isWaiting))
                                .map(Absence::text),
                        groups.stream().flatMap(List::stream).flatMap(this::pendingMessages),
                        groups.stream()
                                .flatMap(group -> group.stream()
                                        .map(witness -> witness.log.failure())
                                        .filter(failure -> !failure.isEmpty())
                                        .limit(1)),
                        stragglers(groups))
                .flatMap(findings -> findings)
                .distinct()
                .toList();
    }

    /** Finds the ranks that have not entered the earliest call in which others are stuck. */
    private static Stream<Absence> absences(List<Witness> group) {
        Witness first = group.stream()
                .filter(Diagnosis::isStuck)
                .min(Comparator.<Witness>comparingLong(witness -> witness.log.entered())
                        .thenComparingLong(
                                witness -> witness.enteredAt(witness.log.calls().getLast())))
                .orElse(null);
        if (first == null) {
            return Stream.empty();
        }
        GroupLog.Call call = first.log.calls().getLast();
        String title = call.name() + " " + call.sequence() + in(first.log);
        if (group.size() == first.log.size()
                && call.state() == GroupLog.State.RUNNING
                && group.stream().allMatch(witness -> witness.log.entered() > call.sequence())) {
            return Stream.of(new Absence(
                    true,
                    "every rank has entered %s, but %s has been in it for %s"
                            .formatted(title, first.rank.who(), DurationText.of(call.nanos()))));
        }
        return group.stream()
                .filter(witness -> witness.log.entered() <= call.sequence())
                .flatMap(witness -> {
                    long late = call.state() == GroupLog.State.FAILED
                            ? call.nanos()
                            : witness.rank.takenAt() + witness.rank.offset() - first.enteredAt(call);
                    boolean waits = witness.rank.groups().stream()
                            .flatMap(log -> log.waits().stream())
                            .anyMatch(wait -> wait.nanos() >= STUCK_NANOS);
                    return late < STUCK_NANOS
                            ? Stream.empty()
                            : Stream.of(new Absence(
                                    waits,
                                    "%s has not entered %s for %s"
                                            .formatted(witness.rank.who(), title, DurationText.of(late))));
                });
    }

    private static boolean isStuck(Witness witness) {
        List<GroupLog.Call> calls = witness.log.calls();
        return !calls.isEmpty()
                && calls.getLast().state() != GroupLog.State.DONE
                && calls.getLast().nanos() >= STUCK_NANOS;
    }

    private Stream<String> pendingMessages(Witness witness) {
        return witness.log.waits().stream()
                .filter(wait -> !wait.isCollective() && wait.nanos() >= STUCK_NANOS)
                .limit(1)
                .map(wait -> "%s has waited %s for %s at %s%s"
                        .formatted(
                                witness.rank.who(),
                                DurationText.of(wait.nanos()),
                                ranks.stream()
                                        .filter(rank -> wait.peers()
                                                .contains(rank.process().token()))
                                        .map(Testimony::who)
                                        .findFirst()
                                        .orElse("any rank"),
                                wait.what(),
                                in(witness.log)));
    }

    /** Describes the stragglers of each group, starting with those that cost the most time. */
    private static Stream<String> stragglers(Collection<List<Witness>> groups) {
        return groups.stream()
                .filter(group -> !group.getFirst().log.name().equals(JOB_ORDER))
                .flatMap(group ->
                        Stragglers.among(arrivals(group)).map(late -> Map.entry(late, group.getFirst().log)).stream())
                .sorted(Comparator.comparingLong(late -> -late.getKey().lostNanos()))
                .map(late -> describe(late.getKey(), late.getValue()));
    }

    private static String describe(Stragglers late, GroupLog group) {
        String who = late.ranks().size() == 1
                ? "rank " + late.ranks().getFirst() + " arrives"
                : "ranks " + late.ranks() + " arrive";
        return "%s last in %d%% of calls%s, by %s"
                .formatted(who, late.percent(), in(group), DurationText.of(late.typicalNanos()));
    }

    /** Returns the ranks' arrivals at each call that is still in the history of all of them. */
    private static Collection<List<Stragglers.Arrival>> arrivals(List<Witness> group) {
        Map<Long, List<Stragglers.Arrival>> bySequence = new HashMap<>();
        group.forEach(witness -> witness.log
                .calls()
                .forEach(call -> bySequence
                        .computeIfAbsent(call.sequence(), _ -> new ArrayList<>())
                        .add(new Stragglers.Arrival(witness.rank.rank(), witness.enteredAt(call)))));
        bySequence.values().removeIf(arrivals -> arrivals.size() < group.size());
        return bySequence.values();
    }

    private static String in(GroupLog log) {
        return log.name().equals("world") ? "" : " of group '" + log.name() + "'";
    }
}
