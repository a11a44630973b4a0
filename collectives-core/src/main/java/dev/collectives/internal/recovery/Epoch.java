package dev.collectives.internal.recovery;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.ClusterMember;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.flight.Diagnosis;
import dev.collectives.internal.group.DefaultCollectiveTemplate;
import dev.collectives.internal.group.Group;
import dev.collectives.internal.group.GroupFactory;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.RankSlot;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The world from one recovery to the next.
 *
 * @param slotNumbers for each rank, the number that it has when no rank below it is missing
 * @param jobControlGroup the group that agrees on the order of jobs; null unless all ranks have jobs
 */
public record Epoch(
        long number,
        List<Integer> slotNumbers,
        Group world,
        Map<String, Group> namedGroups,
        @Nullable Group jobControlGroup,
        long activityAtStart) {
    /** Creates an epoch. Every slot's process must be among the records. The caller holds the lock of {@code engine}. */
    public static Epoch begin(
            Engine engine,
            WorldSettings settings,
            long number,
            List<RankSlot> slots,
            List<MemberRecord> records,
            GroupChannels channels) {
        Map<UUID, MemberRecord> byIncarnationId =
                records.stream().collect(Collectors.toMap(MemberRecord::incarnationId, record -> record));
        GroupMembers members = new GroupMembers(
                "world",
                slots.stream()
                        .map(slot -> {
                            MemberRecord process = requireNonNull(byIncarnationId.get(slot.incarnationId()));
                            return new GroupMembers.Member(
                                    process, engine.transport().addPeer(process), slot.contextId());
                        })
                        .toList());
        engine.enterWorld(members);
        Group world = new Group(engine.newGroup(channels, members), settings, null);
        return new Epoch(number, slots.stream().map(RankSlot::number).toList(), world, Map.of(), null, 0);
    }

    /**
     * Waits for the other ranks and creates the named groups. If it throws, the world is broken but can be recovered.
     */
    public Epoch establish() {
        Duration timeout = setUpTimeout(world.settings().timeouts());
        return establish(() -> timeout);
    }

    static Duration setUpTimeout(Timeouts timeouts) {
        return Collections.max(List.of(
                timeouts.call(), Timeouts.MIN_EPOCH_SETUP, timeouts.failure().multipliedBy(2)));
    }

    /** Does the same, and asks for the timeout before each of its steps. */
    @SuppressWarnings("GuardedBy") // The checker cannot follow the lock into the lambda of Engine.locked.
    public Epoch establish(Supplier<Duration> timeout) {
        WorldSettings settings = world.settings();

        // The job control group must exist before the barrier, so that no message for it can arrive too early.
        Group jobControl = ranksWithoutJobs().isEmpty() ? world.engine().locked(this::newJobControlGroup) : null;
        // No rank goes on, and perhaps finishes, until all know this world and can reach each other.
        world.barrier("joining", DefaultCollectiveTemplate.nanos(timeout.get()));
        Map<String, Group> groups = new HashMap<>();
        new TreeMap<>(settings.groups())
                .forEach((name, grouping) -> groups.put(
                        name,
                        new GroupFactory(world, DefaultCollectiveTemplate.nanos(timeout.get())).named(name, grouping)));
        return new Epoch(
                number, slotNumbers, world, groups, jobControl, world.state().operationCount());
    }

    /** Returns whether the application has made a call on the world or a named group. */
    @GuardedBy("world.engine")
    boolean isUsed() {
        return world.state().operationCount() > activityAtStart
                || namedGroups.values().stream().anyMatch(group -> group.state().operationCount() > 0);
    }

    /** Returns the ranks that cannot run jobs. */
    public List<Integer> ranksWithoutJobs() {
        return IntStream.range(0, slotNumbers.size())
                .filter(rank -> !world.members().process(rank).capabilities().has(Feature.JOBS))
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
    @GuardedBy("world.engine")
    private Group newJobControlGroup() {
        GroupMembers all = world.members();
        int[] ranks = IntStream.range(0, all.size()).toArray();
        int[] contextIds = IntStream.of(ranks)
                .map(rank -> GroupChannels.derivedContextId(all.contextId(rank)))
                .toArray();
        return world.newGroup(
                world.engine().transport().newDerivedChannels(all.contextId(all.rank())),
                all.subgroup(Diagnosis.JOB_ORDER, ranks, contextIds),
                null);
    }

    public Group group(String name) {
        Group group = namedGroups.get(name);
        if (group == null) {
            throw requireNonNull(world.state().failure(), "Only a broken world lacks its named groups");
        }
        return group;
    }

    public List<ClusterMember> members() {
        return IntStream.range(0, slotNumbers.size()).mapToObj(this::member).toList();
    }

    ClusterMember member(int rank) {
        MemberRecord process = world.members().process(rank);
        return new ClusterMember(rank, process.placement().hostName(), process.pid());
    }
}
