package dev.collectives.simulation;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Collects what the ranks were told, and checks that it adds up to one world with one log of commits. */
final class History {
    private final Trace trace;

    /** The process ids of each generation's members. A generation is an epoch, or the result of a shrink. */
    private final Map<Long, List<Long>> members = new HashMap<>();

    /** The log of commits from which each epoch has started. */
    private final Map<Long, List<Long>> resumedFrom = new TreeMap<>();

    /** The longest log of each epoch whose commit has returned on any rank. */
    private final Map<Long, List<Long>> committed = new TreeMap<>();

    History(Trace trace) {
        this.trace = trace;
    }

    void entered(SimulatedProcess process, long generation, List<Long> pids) {
        List<Long> known = members.computeIfAbsent(generation, _ -> pids);
        trace.check(
                known.equals(pids),
                () -> "Two worlds go on: generation %d has the members %s, but %s has entered it with %s"
                        .formatted(generation, known, process, pids));
    }

    void resumed(SimulatedProcess process, long epoch, List<Long> log) {
        List<Long> known = resumedFrom.computeIfAbsent(epoch, _ -> log);
        trace.check(
                known.equals(log),
                () -> "Epoch %d has resumed from %s, but on %s from %s".formatted(epoch, known, process, log));
    }

    void committed(long epoch, List<Long> log) {
        committed.merge(epoch, log, (first, second) -> first.size() >= second.size() ? first : second);
    }

    /** A commit is held only in memory, so it must last for as long as one of the ranks that made it. */
    void checkNoCommitIsLost() {
        committed.forEach((epoch, log) -> resumedFrom.forEach((later, start) -> trace.check(
                later <= epoch
                        || Collections.disjoint(members.get(epoch), members.get(later))
                        || Collections.indexOfSubList(start, log) == 0,
                () -> "Epoch %d has committed %s, but epoch %d has resumed from %s"
                        .formatted(epoch, log, later, start))));
    }
}
