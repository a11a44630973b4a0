package dev.collectives.internal.inspect;

import dev.collectives.internal.wire.Capabilities;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.world.WorldStatus;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The world as this process sees it.
 *
 * @param state {@code forming}, {@code whole}, {@code recovering} or {@code broken}
 * @param rank null until this process has a rank
 * @param groups null while a user's operator holds the engine's lock. So is {@code inFlight}
 */
public record StatusReport(
        String state,
        long epoch,
        @Nullable Integer rank,
        @Nullable String failure,
        List<Member> members,
        int queuedJobs,
        @Nullable List<GroupsReport.Group> groups,
        @Nullable List<GroupsReport.Pending> inFlight)
        implements Report {
    /** One member of the world. Its state is "up", "left" or "lost". */
    public record Member(int rank, String host, long pid, String release, int wire, String ucx, String state) {}

    static StatusReport of(Optional<WorldStatus> status, int queuedJobs, Optional<GroupsReport> groups) {
        return status.map(world -> new StatusReport(
                        world.state().name().toLowerCase(Locale.ROOT),
                        world.epoch(),
                        world.rank() < 0 ? null : world.rank(),
                        world.failure() == null ? null : world.failure().getMessage(),
                        IntStream.range(0, world.processes().size())
                                .mapToObj(rank -> member(world, rank))
                                .toList(),
                        queuedJobs,
                        groups.map(GroupsReport::groups).orElse(null),
                        groups.map(GroupsReport::inFlight).orElse(null)))
                .orElseGet(
                        () -> new StatusReport("forming", 0, null, null, List.of(), queuedJobs, List.of(), List.of()));
    }

    private static Member member(WorldStatus world, int rank) {
        MemberRecord process = world.processes().get(rank);
        Capabilities software = process.capabilities();
        return new Member(
                rank,
                process.placement().hostName(),
                process.pid(),
                software.release(),
                software.newestWire(),
                software.ucx(),
                world.gone().getOrDefault(rank, "up"));
    }

    @Override
    public String text() {
        TextTable table = new TextTable("rank", "host", "pid", "release", "wire", "UCX", "state");
        members.forEach(member ->
                table.row(member.rank, member.host, member.pid, member.release, member.wire, member.ucx, member.state));
        String heading = "The world is " + state
                + (rank == null
                        ? ""
                        : " in epoch %d, as rank %d sees it. Jobs queued here: %d".formatted(epoch, rank, queuedJobs));
        return heading
                + (failure == null ? "" : "\n" + TextTable.sanitize(failure))
                + (members.isEmpty() ? "" : "\n\n" + table);
    }
}
