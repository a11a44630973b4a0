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

    public static final String NO_FINDINGS = "no rank is stuck or steadily late";

    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final List<RankSnapshot> ranks;

    /** One rank's log of one group. */
    private record RankLog(RankSnapshot rank, GroupLog log) {
        long enteredAt(GroupLog.Call call) {
            return call.enteredAt() + rank.clockOffset();
        }
    }

    /** A rank that is itself waiting is more likely a victim than the cause, so its finding is listed later. */
    private record Finding(boolean isWaiting, String text) {}

    private Diagnosis(List<RankSnapshot> ranks) {
        this.ranks = ranks;
    }

    /** Returns the findings, with the most likely cause first. */
    public static List<String> of(List<RankSnapshot> ranks) {
        return new Diagnosis(ranks).findings();
    }

    private List<String> findings() {
        Collection<List<RankLog>> groups = ranks.stream()
                .flatMap(rank -> rank.groups().stream().map(log -> new RankLog(rank, log)))
                .collect(Collectors.groupingBy(member -> member.log.id(), LinkedHashMap::new, Collectors.toList()))
                .values();
        return Stream.of(
                        ranks.stream()
                                .filter(rank -> rank.problem() != null)
                                .map(rank -> rank.describe() + " " + rank.problem()),
                        groups.stream()
                                .flatMap(Diagnosis::missingRanks)
                                .sorted(Comparator.comparing(Finding::isWaiting))
                                .map(Finding::text),
                        groups.stream().flatMap(List::stream).flatMap(this::pendingMessages),
                        groups.stream()
                                .flatMap(group -> group.stream()
                                        .map(member -> member.log.failure())
                                        .filter(failure -> !failure.isEmpty())
                                        .limit(1)),
                        stragglers(groups))
                .flatMap(findings -> findings)
                .distinct()
                .toList();
    }

    /** Finds the ranks that have not entered the earliest call in which others are stuck. */
    private static Stream<Finding> missingRanks(List<RankLog> group) {
        RankLog first = group.stream()
                .filter(Diagnosis::isStuck)
                .min(Comparator.<RankLog>comparingLong(member -> member.log.entered())
                        .thenComparingLong(
                                member -> member.enteredAt(member.log.calls().getLast())))
                .orElse(null);
        if (first == null) {
            return Stream.empty();
        }
        GroupLog.Call call = first.log.calls().getLast();
        String title = call.name() + " " + call.sequence() + groupSuffix(first.log);
        if (group.size() == first.log.size()
                && call.state() == GroupLog.State.RUNNING
                && group.stream().allMatch(member -> member.log.entered() > call.sequence())) {
            return Stream.of(new Finding(
                    true,
                    "every rank has entered %s, but %s has been in it for %s"
                            .formatted(title, first.rank.describe(), DurationText.of(call.nanos()))));
        }
        return group.stream()
                .filter(member -> member.log.entered() <= call.sequence())
                .flatMap(member -> {
                    long late = call.state() == GroupLog.State.FAILED
                            ? call.nanos()
                            : member.rank.takenAt() + member.rank.clockOffset() - first.enteredAt(call);
                    boolean waits = member.rank.groups().stream()
                            .flatMap(log -> log.waits().stream())
                            .anyMatch(wait -> wait.nanos() >= STUCK_NANOS);
                    return late < STUCK_NANOS
                            ? Stream.empty()
                            : Stream.of(new Finding(
                                    waits,
                                    "%s has not entered %s for %s"
                                            .formatted(member.rank.describe(), title, DurationText.of(late))));
                });
    }

    private static boolean isStuck(RankLog member) {
        List<GroupLog.Call> calls = member.log.calls();
        return !calls.isEmpty()
                && calls.getLast().state() != GroupLog.State.DONE
                && calls.getLast().nanos() >= STUCK_NANOS;
    }

    private Stream<String> pendingMessages(RankLog member) {
        return member.log.waits().stream()
                .filter(wait -> !wait.isCollective() && wait.nanos() >= STUCK_NANOS)
                .limit(1)
                .map(wait -> "%s has waited %s for %s at %s%s"
                        .formatted(
                                member.rank.describe(),
                                DurationText.of(wait.nanos()),
                                ranks.stream()
                                        .filter(rank -> wait.peers()
                                                .contains(rank.process().incarnationId()))
                                        .map(RankSnapshot::describe)
                                        .findFirst()
                                        .orElse("any rank"),
                                wait.what(),
                                groupSuffix(member.log)));
    }

    /** Describes the stragglers of each group, starting with those that cost the most time. */
    private static Stream<String> stragglers(Collection<List<RankLog>> groups) {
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
                .formatted(who, late.percent(), groupSuffix(group), DurationText.of(late.medianNanos()));
    }

    /** Returns the ranks' arrivals at each call that is still in the history of all of them. */
    private static Collection<List<Stragglers.Arrival>> arrivals(List<RankLog> group) {
        Map<Long, List<Stragglers.Arrival>> bySequence = new HashMap<>();
        group.forEach(member -> member.log
                .calls()
                .forEach(call -> bySequence
                        .computeIfAbsent(call.sequence(), _ -> new ArrayList<>())
                        .add(new Stragglers.Arrival(member.rank.rank(), member.enteredAt(call)))));
        bySequence.values().removeIf(arrivals -> arrivals.size() < group.size());
        return bySequence.values();
    }

    private static String groupSuffix(GroupLog log) {
        return log.name().equals("world") ? "" : " of group '" + log.name() + "'";
    }
}
