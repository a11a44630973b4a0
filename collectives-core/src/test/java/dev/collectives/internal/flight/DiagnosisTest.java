package dev.collectives.internal.flight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.wire.Capabilities;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.GroupLog;
import dev.collectives.internal.wire.LivenessAddress;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.UcxAddress;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Uses made-up records, because no test machine has hosts whose clocks are hours apart. */
class DiagnosisTest {
    private static final long MILLI = 1_000_000;
    private static final long HOUR = 3_600_000 * MILLI;

    /**
     * Returns a log of calls 100 ms apart, which all ranks leave together and this rank enters {@code lateMillis} late.
     */
    private static GroupLog log(long id, String name, int calls, long lateMillis, long clock, GroupLog.State last) {
        List<GroupLog.Call> entries = LongStream.range(0, calls)
                .mapToObj(call -> {
                    boolean stuck = call == calls - 1 && last == GroupLog.State.RUNNING;
                    return new GroupLog.Call(
                            call,
                            "allReduce",
                            "allReduce()",
                            "ring",
                            clock + (100 * call + lateMillis) * MILLI,
                            (stuck ? 34_000 : 50 - lateMillis) * MILLI,
                            stuck ? last : GroupLog.State.DONE);
                })
                .toList();
        return new GroupLog(
                id,
                name,
                0,
                2,
                "",
                calls,
                entries,
                last == GroupLog.State.RUNNING
                        ? List.of(new GroupLog.Wait("allReduce", true, 34_000 * MILLI, List.of()))
                        : List.of());
    }

    private static RankSnapshot rank(int rank, long takenAt, long offset, GroupLog... groups) {
        MemberRecord process = new MemberRecord(
                new UUID(0, rank),
                rank,
                new Placement(String.valueOf((char) ('a' + rank)), "", "", "", "0", "", ""),
                LivenessAddress.NONE,
                false,
                Map.of(),
                UcxAddress.NONE,
                Capabilities.ofThisRelease("", Map.of()));
        return new RankSnapshot(rank, process, takenAt, offset, List.of(groups), null);
    }

    @Test
    void aStragglerIsFoundThoughItsClockIsAnHourBehindAndItsAnswerWasSlow() {
        GroupLog own = log(1, "world", 20, 0, 0, GroupLog.State.DONE);
        GroupLog theirs = log(1, "world", 20, 40, -HOUR, GroupLog.State.DONE);
        long offset = ClockOffset.estimate(
                new ControlMessage.FlightRecordReply(1, 3000 * MILLI - HOUR, List.of(theirs)),
                2900 * MILLI,
                3500 * MILLI,
                false,
                List.of(own));

        assertThat(Diagnosis.of(List.of(rank(0, 0, 0, own), rank(1, 0, offset, theirs))))
                .containsExactly("rank 1 arrives last in 100% of calls, by 40 ms");
    }

    @Test
    void ranksThatArriveTogetherAreNotBlamed() {
        assertThat(Diagnosis.of(List.of(
                        rank(0, 0, 0, log(1, "world", 20, 0, 0, GroupLog.State.DONE)),
                        rank(1, 0, 0, log(1, "world", 20, 0, MILLI / 2, GroupLog.State.DONE)))))
                .isEmpty();
    }

    @Test
    void theRankAtTheEndOfAChainOfWaitsComesFirst() {
        long now = 34_200 * MILLI;

        assertThat(Diagnosis.of(List.of(
                        rank(0, now, 0, log(1, "row", 3, 0, 0, GroupLog.State.RUNNING)),
                        rank(
                                1,
                                now,
                                0,
                                log(1, "row", 2, 0, 0, GroupLog.State.DONE),
                                log(2, "column", 3, 0, 0, GroupLog.State.RUNNING)),
                        rank(2, now, 0, log(2, "column", 2, 0, 0, GroupLog.State.DONE)))))
                .containsExactly(
                        "rank 2 on host c has not entered allReduce 2 of group 'column' for 34 s",
                        "rank 1 on host b has not entered allReduce 2 of group 'row' for 34 s");
    }

    @Test
    void twoRanksThatAreLateTogetherAreBothNamedAndTheCostliestGroupComesFirst() {
        assertThat(Diagnosis.of(IntStream.range(0, 3)
                        .mapToObj(rank -> rank(
                                rank,
                                0,
                                0,
                                log(1, "row", 20, rank == 0 ? 2 : 0, 0, GroupLog.State.DONE),
                                log(2, "world", 20, rank == 0 ? 0 : 40, 0, GroupLog.State.DONE)))
                        .toList()))
                .containsExactly(
                        "ranks [1, 2] arrive last in 100% of calls, by 40 ms",
                        "rank 0 arrives last in 100% of calls of group 'row', by 2 ms");
    }
}
