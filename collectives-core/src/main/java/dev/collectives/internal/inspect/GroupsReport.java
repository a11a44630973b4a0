package dev.collectives.internal.inspect;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.GroupState;
import dev.collectives.internal.wire.GroupLog;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** This rank's open groups, and its calls and messages in flight. */
public record GroupsReport(List<Group> groups, List<Pending> inFlight) implements Report {
    /** One open group. {@code rank} is this rank's number in it. */
    public record Group(
            String name,
            int rank,
            int size,
            long calls,
            @Nullable String failure) {}

    /** A call or message in flight. {@code waitsFor} lists the world ranks that it has unfinished transfers with. */
    public record Pending(String group, String call, long millis, List<Integer> waitsFor) {}

    static GroupsReport of(GroupMembers world, List<GroupState> groups, long now) {
        List<GroupLog> logs =
                groups.stream().map(group -> group.snapshot(0, now)).toList();
        List<UUID> incarnationIds = world.incarnationIds();
        return new GroupsReport(
                logs.stream()
                        .map(log -> new Group(
                                log.name(),
                                log.rank(),
                                log.size(),
                                log.entered(),
                                log.failure().isEmpty() ? null : log.failure()))
                        .toList(),
                logs.stream()
                        .flatMap(log -> log.waits().stream()
                                .map(wait -> new Pending(
                                        log.name(),
                                        wait.what(),
                                        wait.nanos() / 1_000_000,
                                        wait.peers().stream()
                                                .map(incarnationIds::indexOf)
                                                .sorted()
                                                .toList())))
                        .toList());
    }

    @Override
    public String text() {
        TextTable open = new TextTable("group", "rank", "size", "calls", "state");
        groups.forEach(group ->
                open.row(group.name, group.rank, group.size, group.calls, requireNonNullElse(group.failure, "whole")));
        TextTable pending = new TextTable("group", "in flight", "ms", "waits for");
        inFlight.forEach(call -> pending.row(call.group, call.call, call.millis, call.waitsFor));
        return open + "\n\n" + (inFlight.isEmpty() ? "No call is in flight" : pending);
    }
}
