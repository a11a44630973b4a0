package dev.collectives.internal.flight;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.GroupLog;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Estimates the offset of another rank's clock from this rank's. Wall clocks are no use, because hosts can differ by
 * more than a rank is late.
 */
final class ClockOffset {
    private static final Set<String> SYNCHRONIZING_CALLS =
            Set.of("barrier", "allReduce", "allGather", "allToAll", "reduceScatter");

    private ClockOffset() {}

    /**
     * Returns what to add to the peer's times: the median gap between the ends of calls that all ranks leave together.
     * The answer was written between the query and its arrival, which bounds the estimate.
     */
    static long estimate(
            ControlMessage.FlightRecordReply answer,
            long askedAt,
            long answeredAt,
            boolean sameMachine,
            List<GroupLog> own) {
        long min = askedAt - answer.clock();
        long max = answeredAt - answer.clock();
        if (sameMachine && min <= 0 && max >= 0) {
            return 0;
        }
        long[] gaps = answer.groups().stream()
                .flatMapToLong(theirs -> own.stream()
                        .filter(ours -> ours.id() == theirs.id())
                        .flatMapToLong(ours -> gapsBetweenEnds(ours, theirs)))
                .sorted()
                .toArray();
        return gaps.length == 0 ? max : Math.clamp(gaps[gaps.length / 2], min, max);
    }

    private static LongStream gapsBetweenEnds(GroupLog ours, GroupLog theirs) {
        Map<Long, Long> ends = ends(theirs);
        return ends(ours).entrySet().stream()
                .filter(end -> ends.containsKey(end.getKey()))
                .mapToLong(end -> end.getValue() - requireNonNull(ends.get(end.getKey())));
    }

    private static Map<Long, Long> ends(GroupLog log) {
        return log.calls().stream()
                .filter(call -> call.state() == GroupLog.State.DONE && SYNCHRONIZING_CALLS.contains(call.name()))
                .collect(Collectors.toMap(
                        GroupLog.Call::sequence, call -> call.enteredAt() + call.nanos(), (first, _) -> first));
    }
}
