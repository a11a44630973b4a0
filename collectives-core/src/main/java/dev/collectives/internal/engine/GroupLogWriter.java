package dev.collectives.internal.engine;

import dev.collectives.internal.engine.exec.Call;
import dev.collectives.internal.engine.exec.CallHistory;
import dev.collectives.internal.engine.p2p.MatchingEngine;
import dev.collectives.internal.wire.GroupLog;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes a {@link GroupLog}: a group's latest calls, and what it is waiting for. */
record GroupLogWriter(GroupMembers members, CallHistory history, MatchingEngine matching) {
    private static final int MAX_MESSAGES = 16;

    GroupLog write(int calls, @Nullable Call running, @Nullable GroupFailure failure, long now) {
        List<GroupLog.Wait> waits = new ArrayList<>();
        if (running != null) {
            waits.add(new GroupLog.Wait(
                    running.signature.title(),
                    true,
                    history.last(1, now).getFirst().nanos(),
                    incarnationIds(IntStream.of(running.awaitedRanks()))));
        }
        matching.pending().stream()
                .sorted(Comparator.comparingLong(message -> -message.waited(now)))
                .limit(MAX_MESSAGES)
                .forEach(message -> waits.add(new GroupLog.Wait(
                        message.toString(),
                        false,
                        message.waited(now),
                        incarnationIds(IntStream.of(message.peer()).filter(peer -> peer >= 0)))));
        long id = members.process(0).incarnationId().getLeastSignificantBits() + members.contextId(0);
        return new GroupLog(
                id,
                members.name(),
                members.rank(),
                members.size(),
                failure == null ? "" : failure.message(),
                history.entered(),
                history.last(calls, now),
                waits);
    }

    private List<UUID> incarnationIds(IntStream ranks) {
        return ranks.mapToObj(rank -> members.process(rank).incarnationId()).toList();
    }
}
