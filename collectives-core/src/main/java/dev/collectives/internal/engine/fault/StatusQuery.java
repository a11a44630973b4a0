package dev.collectives.internal.engine.fault;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.RankChannels;
import dev.collectives.internal.engine.exec.CallHistory;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.ControlMessage.PastCall;
import dev.collectives.internal.wire.ControlMessage.StatusReply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Asks every rank which calls it has entered, so that a timeout or a mismatch names the ranks at fault. It asks again
 * until all have answered or its time is up.
 */
final class StatusQuery {

    /** Why the ranks are asked. That decides how long to wait for their answers. */
    enum Reason {
        SLOW(Timeouts.STATUS_QUERY),
        TIMEOUT(Timeouts.STATUS_QUERY_AFTER_DEADLINE),
        MISMATCH(Timeouts.STATUS_QUERY);

        private final long timeoutNanos;

        Reason(Duration timeout) {
            timeoutNanos = timeout.toNanos();
        }
    }

    /**
     * The first call on which ranks differ.
     *
     * @param callers the ranks by the description of the call that they made
     * @param atFault the ranks outside the largest set that made the same call; after a tie, all of them
     */
    record Mismatch(long sequence, Map<String, List<Integer>> callers, List<Integer> atFault) {}

    private final Reason reason;
    private final long sequence;
    private final GroupMembers members;
    private final RankChannels channels;
    private final IntPredicate isPresent;
    private final Map<Integer, StatusReply> reports = new TreeMap<>();
    private final long startedAt;
    private long askedAt;

    StatusQuery(
            Reason reason,
            CallHistory history,
            GroupMembers members,
            RankChannels channels,
            IntPredicate isPresent,
            long now) {
        this.reason = reason;
        this.members = members;
        this.channels = channels;
        this.isPresent = isPresent;
        sequence = history.entered() - 1;
        reports.put(members.rank(), history.report(sequence));
        startedAt = now;
        ask(now);
    }

    Reason reason() {
        return reason;
    }

    long sequence() {
        return sequence;
    }

    /** Records an answer, unless it belongs to an earlier query. */
    void record(int rank, StatusReply report) {
        if (report.entered() <= sequence
                || report.calls().isEmpty()
                || report.calls().getLast().sequence() >= sequence) {
            reports.put(rank, report);
        }
    }

    /** Returns true if all ranks have answered or the time is up. Otherwise it asks again when that is due. */
    boolean poll(long now) {
        if (now - startedAt > reason.timeoutNanos || awaitedRanks().findAny().isEmpty()) {
            return true;
        }
        if (now - askedAt > Timeouts.STATUS_RESEND_INTERVAL.toNanos()) {
            ask(now);
        }
        return false;
    }

    /** Returns the ranks that have not entered the call, or have not answered. */
    List<Integer> lateRanks() {
        return members.others()
                .filter(rank -> !hasEntered(rank, sequence) && (isPresent.test(rank) || reports.containsKey(rank)))
                .boxed()
                .toList();
    }

    /**
     * Returns a rank's description of this rank's call, if it is known to have made the same call. The descriptions may
     * name different types, where the call compares types only between the two ends of a transfer.
     */
    Optional<String> sameCallBy(int rank) {
        PastCall own = requireNonNull(reports.get(members.rank())).calls().getLast();
        return Optional.ofNullable(reports.get(rank)).stream()
                .flatMap(report -> report.calls().stream())
                .filter(call -> call.sequence() == own.sequence() && call.hash() == own.hash())
                .map(PastCall::description)
                .findFirst();
    }

    private boolean hasEntered(int rank, long call) {
        StatusReply report = reports.get(rank);
        return report != null && report.entered() > call;
    }

    Optional<Mismatch> firstMismatch() {
        SortedMap<Long, Map<Integer, PastCall>> bySequence = new TreeMap<>();
        reports.forEach((rank, report) -> report.calls()
                .forEach(call -> bySequence
                        .computeIfAbsent(call.sequence(), _ -> new TreeMap<>())
                        .put(rank, call)));
        return bySequence.values().stream()
                .filter(calls -> ranksBy(PastCall::hash, calls).size() > 1)
                .findFirst()
                .map(StatusQuery::mismatch);
    }

    private static Mismatch mismatch(Map<Integer, PastCall> calls) {
        Collection<List<Integer>> agreeing = ranksBy(PastCall::hash, calls).values();
        int largest = agreeing.stream().mapToInt(List::size).max().orElseThrow();
        boolean tie =
                agreeing.stream().filter(sameCall -> sameCall.size() == largest).count() > 1;
        return new Mismatch(
                calls.values().iterator().next().sequence(),
                ranksBy(PastCall::description, calls),
                agreeing.stream()
                        .filter(sameCall -> tie || sameCall.size() < largest)
                        .flatMap(List::stream)
                        .sorted()
                        .toList());
    }

    private static <K> Map<K, List<Integer>> ranksBy(Function<PastCall, K> key, Map<Integer, PastCall> calls) {
        Map<K, List<Integer>> ranks = new LinkedHashMap<>();
        calls.forEach((rank, call) ->
                ranks.computeIfAbsent(key.apply(call), _ -> new ArrayList<>()).add(rank));
        return ranks;
    }

    /**
     * After a mismatch this includes ranks that have answered but not yet entered the call, because their calls decide
     * the majority.
     */
    private IntStream awaitedRanks() {
        long mismatched = firstMismatch().map(Mismatch::sequence).orElse(sequence);
        return members.others()
                .filter(isPresent)
                .filter(rank -> reason == Reason.MISMATCH ? !hasEntered(rank, mismatched) : !reports.containsKey(rank));
    }

    private void ask(long now) {
        askedAt = now;
        awaitedRanks().forEach(rank -> channels.send(rank, new ControlMessage.StatusRequest(sequence)));
    }
}
