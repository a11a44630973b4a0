package dev.collectives.internal.engine.fault;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.engine.Channels;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.engine.exec.History;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.ControlMessage.PastCall;
import dev.collectives.internal.wire.ControlMessage.Report;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Asks every rank which calls it has entered, so that a timeout or a mismatch names the ranks at fault. It asks again
 * until all have answered or its time is up.
 */
final class RollCall {
    private static final long REPEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Why the ranks are asked. That decides how long to wait for their answers. */
    enum Reason {
        SLOW(1000),
        TIMEOUT(500),
        MISMATCH(1000);

        private final long patienceNanos;

        Reason(long millis) {
            patienceNanos = TimeUnit.MILLISECONDS.toNanos(millis);
        }
    }

    /**
     * The first call on which ranks differ.
     *
     * @param callers the ranks by the description of the call that they made
     * @param atFault the ranks outside the largest set that made the same call; after a tie, all of them
     */
    record Difference(long sequence, Map<String, List<Integer>> callers, List<Integer> atFault) {}

    private final Reason reason;
    private final long sequence;
    private final Members members;
    private final Channels channels;
    private final IntPredicate isPresent;
    private final Map<Integer, Report> reports = new TreeMap<>();
    private final long startedAt = System.nanoTime();
    private long askedAt;

    RollCall(Reason reason, History history, Members members, Channels channels, IntPredicate isPresent) {
        this.reason = reason;
        this.members = members;
        this.channels = channels;
        this.isPresent = isPresent;
        sequence = history.entered() - 1;
        reports.put(members.rank(), history.report(sequence));
        ask(startedAt);
    }

    Reason reason() {
        return reason;
    }

    long sequence() {
        return sequence;
    }

    /** Records an answer, unless it belongs to an earlier query. */
    void record(int rank, Report report) {
        if (report.entered() <= sequence
                || report.calls().isEmpty()
                || report.calls().getLast().sequence() >= sequence) {
            reports.put(rank, report);
        }
    }

    /** Returns true if all ranks have answered or the time is up. Otherwise it asks again when that is due. */
    boolean isOver(long now) {
        if (now - startedAt > reason.patienceNanos || missing().findAny().isEmpty()) {
            return true;
        }
        if (now - askedAt > REPEAT_NANOS) {
            ask(now);
        }
        return false;
    }

    /** Returns the ranks that have not entered the call, or have not answered. */
    List<Integer> late() {
        return members.others()
                .filter(rank -> !hasEntered(rank, sequence) && (isPresent.test(rank) || reports.containsKey(rank)))
                .boxed()
                .toList();
    }

    /** Returns whether a rank is known to have made the same call as this rank. */
    boolean agreesOn(int rank) {
        Report theirs = reports.get(rank);
        return theirs != null
                && theirs.calls()
                        .contains(requireNonNull(reports.get(members.rank()))
                                .calls()
                                .getLast());
    }

    private boolean hasEntered(int rank, long call) {
        Report report = reports.get(rank);
        return report != null && report.entered() > call;
    }

    Optional<Difference> firstDifference() {
        SortedMap<Long, Map<PastCall, List<Integer>>> bySequence = new TreeMap<>();
        reports.forEach((rank, report) -> report.calls()
                .forEach(call -> bySequence
                        .computeIfAbsent(call.sequence(), _ -> new LinkedHashMap<>())
                        .computeIfAbsent(call, _ -> new ArrayList<>())
                        .add(rank)));
        return bySequence.values().stream()
                .filter(parties -> parties.size() > 1)
                .findFirst()
                .map(RollCall::difference);
    }

    private static Difference difference(Map<PastCall, List<Integer>> parties) {
        int largest = parties.values().stream().mapToInt(List::size).max().orElseThrow();
        boolean tie = parties.values().stream()
                        .filter(party -> party.size() == largest)
                        .count()
                > 1;
        Map<String, List<Integer>> callers = new LinkedHashMap<>();
        parties.forEach((call, ranks) -> callers.put(call.description(), ranks));
        return new Difference(
                parties.keySet().iterator().next().sequence(),
                callers,
                parties.values().stream()
                        .filter(party -> tie || party.size() < largest)
                        .flatMap(List::stream)
                        .sorted()
                        .toList());
    }

    /**
     * After a mismatch this includes ranks that have answered but not yet entered the call, because their calls decide
     * the majority.
     */
    private IntStream missing() {
        long disputed = firstDifference().map(Difference::sequence).orElse(sequence);
        return members.others()
                .filter(isPresent)
                .filter(rank -> reason == Reason.MISMATCH ? !hasEntered(rank, disputed) : !reports.containsKey(rank));
    }

    private void ask(long now) {
        askedAt = now;
        missing().forEach(rank -> channels.tell(rank, new ControlMessage.Inquiry(sequence)));
    }
}
