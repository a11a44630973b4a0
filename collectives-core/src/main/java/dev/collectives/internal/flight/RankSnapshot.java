package dev.collectives.internal.flight;

import dev.collectives.internal.wire.GroupLog;
import dev.collectives.internal.wire.MemberRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's flight record, or the reason why it is missing.
 *
 * @param takenAt when the rank wrote its logs, on its own clock
 * @param clockOffset what to add to its times to get the collecting rank's
 * @param problem completes a sentence about the rank; null if it answered
 */
public record RankSnapshot(
        int rank,
        MemberRecord process,
        long takenAt,
        long clockOffset,
        List<GroupLog> groups,
        @Nullable String problem) {
    static RankSnapshot missing(int rank, MemberRecord process, String problem) {
        return new RankSnapshot(rank, process, 0, 0, List.of(), problem);
    }

    /** Returns text such as {@code rank 2 on host b}. */
    String describe() {
        return "rank %d on host %s".formatted(rank, process.placement().hostName());
    }
}
