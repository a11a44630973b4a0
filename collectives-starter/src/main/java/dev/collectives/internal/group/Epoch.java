package dev.collectives.internal.group;

import static java.util.Objects.requireNonNull;

import dev.collectives.ClusterMember;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.transport.Port;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Seat;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The world from one recovery to the next.
 *
 * @param seats for each rank, the number that it has at full size
 */
record Epoch(long number, List<Integer> seats, Group world, Map<String, Group> named) {
    /** Ranks learn of a world at different moments, so a short deadline for calls must not apply to its first ones. */
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(30);

    /** The seats' processes must be among the records. The caller holds the lock. */
    static Epoch begin(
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
        return new Epoch(number, seats.stream().map(Seat::number).toList(), world, Map.of());
    }

    /** Meets the other ranks, and makes the named groups. If it throws, the world is broken, and can be recovered. */
    Epoch establish() {
        WorldSettings settings = world.settings();
        long patience = Template.nanos(Collections.max(List.of(
                settings.timeout(),
                LEAST_PATIENCE,
                settings.membership().failureTimeout().multipliedBy(2))));
        // No rank goes on, and perhaps finishes, until all know this world and can reach each other.
        world.run(Collective.BARRIER, "joining", null, null, null, null, null, 0, patience);
        Map<String, Group> groups = new HashMap<>();
        new TreeMap<>(settings.groups())
                .forEach((name, grouping) -> groups.put(name, new Subgroups(world, patience).named(name, grouping)));
        return new Epoch(number, seats, world, groups);
    }

    Group group(String name) {
        Group group = named.get(name);
        if (group == null) {
            throw requireNonNull(world.team().failure(), "Only a broken world lacks its named groups");
        }
        return group;
    }

    List<ClusterMember> members() {
        return IntStream.range(0, seats.size()).mapToObj(this::member).toList();
    }

    ClusterMember member(int rank) {
        MemberRecord process = world.members().process(rank);
        return new ClusterMember(rank, process.placement().hostName(), process.pid());
    }
}
