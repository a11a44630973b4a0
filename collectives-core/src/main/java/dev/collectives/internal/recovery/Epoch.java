package dev.collectives.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.collectives.ClusterMember;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.flight.Diagnosis;
import dev.collectives.internal.group.Group;
import dev.collectives.internal.group.Subgroups;
import dev.collectives.internal.group.Template;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.transport.Port;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Seat;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The world from one recovery to the next.
 *
 * @param slotNumbers for each rank, the number that it has when the world is at full size
 * @param jobControlGroup the group that agrees on the order of jobs; null unless all ranks have jobs
 */
public record Epoch(
        long number,
        List<Integer> seats,
        Group world,
        Map<String, Group> named,
        @Nullable Group jobs,
        long activityAtStart) {
    /**
     * The shortest deadline for an epoch's first calls. Ranks learn of a new world at different times, so a short call
     * timeout must not apply.
     */
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(30);

    /** Creates an epoch. Every slot's process must be among the records. The caller holds the lock. */
    public static Epoch begin(
            Engine engine,
            WorldSettings settings,
            long number,
            List<Seat> seats,
            List<MemberRecord> records,
            Port port) {
        Map<UUID, MemberRecord> byToken =
                records.stream().collect(Collectors.toMap(MemberRecord::token, record -> record));
        Members members = new Members(
                "world",
                seats.stream()
                        .map(seat -> {
                            MemberRecord process = requireNonNull(byToken.get(seat.token()));
                            return new Members.Member(
                                    process, engine.transport().admit(process), seat.port());
                        })
                        .toList());
        engine.enter(members);
        Group world = new Group(engine.newTeam(port, members), settings, null);
        return new Epoch(number, seats.stream().map(Seat::number).toList(), world, Map.of(), null, 0);
    }

    /**
     * Waits for the other ranks and creates the named groups. If it throws, the world is broken but can be recovered.
     */
    public Epoch establish() {
        WorldSettings settings = world.settings();
        long patience = Template.nanos(Collections.max(List.of(
                settings.timeout(),
                LEAST_PATIENCE,
                settings.membership().failureTimeout().multipliedBy(2))));
        // The job control group must exist before the barrier, so that no message for it can arrive too early.
        Group order = withoutJobs().isEmpty() ? world.engine().locked(this::shadow) : null;
        // No rank goes on, and perhaps finishes, until all know this world and can reach each other.
        world.barrier("joining", patience);
        Map<String, Group> groups = new HashMap<>();
        new TreeMap<>(settings.groups())
                .forEach((name, grouping) -> groups.put(name, new Subgroups(world, patience).named(name, grouping)));
        return new Epoch(number, seats, world, groups, order, world.team().activity());
    }

    /** Returns whether the application has made a call on the world or a named group. The caller holds the lock. */
    boolean isUsed() {
        return world.team().activity() > activityAtStart
                || named.values().stream().anyMatch(group -> group.team().activity() > 0);
    }

    /** Returns the ranks that cannot run jobs. */
    public List<Integer> withoutJobs() {
        return IntStream.range(0, seats.size())
                .filter(rank -> !world.members().process(rank).abilities().has(Feature.JOBS))
                .boxed()
                .toList();
    }

    /** Returns the other ranks that are known to be gone, each with {@code lost} or {@code left}. It needs no lock. */
    public SortedMap<Integer, String> gone() {
        SortedMap<Integer, String> gone = new TreeMap<>();
        world.members().others().forEach(rank -> {
            Peer peer = world.engine().transport().peer(world.members().peerId(rank));
            if (peer.isGone() || peer.isReportedGone()) {
                gone.put(rank, peer.isLost() ? "lost" : "left");
            }
        });
        return gone;
    }

    /**
     * Creates a second group of all ranks. It derives the context ids from the world's, because a call on the world
     * would disturb the application's order of calls.
     */
    private Group shadow() {
        Members all = world.members();
        int[] ranks = IntStream.range(0, all.size()).toArray();
        int[] ports =
                IntStream.of(ranks).map(rank -> Port.shadowOf(all.port(rank))).toArray();
        return world.sibling(
                world.engine().transport().newShadowPort(all.port(all.rank())),
                all.subgroup(Diagnosis.JOB_ORDER, ranks, ports),
                null);
    }

    public Group group(String name) {
        Group group = named.get(name);
        if (group == null) {
            throw requireNonNull(world.team().failure(), "Only a broken world lacks its named groups");
        }
        return group;
    }

    public List<ClusterMember> members() {
        return IntStream.range(0, seats.size()).mapToObj(this::member).toList();
    }

    ClusterMember member(int rank) {
        MemberRecord process = world.members().process(rank);
        return new ClusterMember(rank, process.placement().hostName(), process.pid());
    }
}
