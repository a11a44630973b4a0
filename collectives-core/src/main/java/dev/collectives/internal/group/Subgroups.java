package dev.collectives.internal.group;

import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.Neighborhood;
import dev.collectives.internal.config.Grouping;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.engine.fault.Council;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.Port;
import dev.collectives.internal.wire.Deliberation.Ballot;
import dev.collectives.internal.wire.Deliberation.Purpose;
import dev.collectives.internal.wire.Outcome;
import dev.collectives.internal.wire.Seat;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Creates groups from a parent group. Most come from one allgather of every rank's color, key and context id. A
 * shrunken group comes from a consensus of the survivors.
 */
public final class Subgroups {
    private static final int COLOR = 0;
    private static final int KEY = 1;
    private static final int PORT = 2;
    /**
     * Each rank adds a hash for every outgoing edge and subtracts one for every incoming edge. The sum over all ranks
     * is 0 if both ends name each edge.
     */
    private static final int EDGES = 3;

    private static final int FIELDS = 4;

    private final Group parent;
    private final Members members;
    private final long timeoutNanos;

    public Subgroups(Group parent, long timeoutNanos) {
        this.parent = parent;
        this.timeoutNanos = timeoutNanos;
        members = parent.members();
    }

    Group duplicate() {
        return make("duplicate", child("duplicate"), 0, 0, null, 0);
    }

    Group split(int color, int key) {
        if (color < 0) {
            throw new IllegalArgumentException("A color is 0 or more, but got " + color);
        }
        return make("split", child("split " + color), color, key, null, 0);
    }

    Group splitByHost() {
        return make("splitByHost", child("host"), host(), 0, null, 0);
    }

    Group shrink() {
        return parent.engine().locked(() -> {
            Council.Result result = parent.team().agree("shrink()", Purpose.SHRINK, this::survivors, timeoutNanos);
            if (result.outcome().kind() != Outcome.Kind.SHRUNK) {
                result.port().close();
                throw shrinkMeetsRecover();
            }
            List<Seat> seats = result.outcome().seats();
            int[] ranks = seats.stream().mapToInt(Seat::number).toArray();
            int[] ports = seats.stream().mapToInt(Seat::port).toArray();
            return parent.sibling(result.port(), members.subgroup(child("shrink"), ranks, ports), null);
        });
    }

    public static CollectiveMismatchException shrinkMeetsRecover() {
        return new CollectiveMismatchException(
                "Some ranks called shrink() on the world, and others recover()", List.of());
    }

    private Optional<Outcome> survivors(NavigableMap<Integer, Ballot> ballots) {
        if (ballots.values().stream().anyMatch(ballot -> ballot.purpose() != Purpose.SHRINK)) {
            return Optional.of(Outcome.of(Outcome.Kind.MISMATCH));
        }
        List<Seat> seats = ballots.entrySet().stream()
                .map(vote -> new Seat(
                        vote.getKey(),
                        members.process(vote.getKey()).token(),
                        vote.getValue().port()))
                .toList();
        return Optional.of(new Outcome(Outcome.Kind.SHRUNK, seats, List.of()));
    }

    public Group named(String name, Grouping grouping) {
        long place = switch (grouping.by()) {
            case COLOR -> 0;
            case HOST -> host();
            case SOCKET -> firstOnSocket();
        };
        return make("group '" + name + "'", name, place << Integer.SIZE | grouping.color(), 0, null, 0);
    }

    Group cartesian(Grid grid) {
        return make(
                "cartesian of " + grid + ": allGather", child("cartesian"), 0, 0, grid.neighborhood(members.rank()), 0);
    }

    Group graph(int[] sources, int[] destinations) {
        int rank = members.rank();
        long balance = edgeSum(
                        Arguments.present(destinations, "array of destinations"),
                        "destination",
                        to -> (long) rank << Integer.SIZE | to)
                - edgeSum(
                        Arguments.present(sources, "array of sources"),
                        "source",
                        from -> (long) from << Integer.SIZE | rank);
        if (Arrays.stream(sources).filter(from -> from == rank).count()
                != Arrays.stream(destinations).filter(to -> to == rank).count()) {
            throw new IllegalArgumentException(
                    "An edge from a rank to itself must be among both its sources and its destinations");
        }
        return make("graph", child("graph"), 0, 0, new Neighborhood(rank, sources, destinations, false), balance);
    }

    private long edgeSum(int[] ends, String role, IntToLongFunction edge) {
        return Arrays.stream(ends)
                .filter(end -> end != CollectiveTemplate.NO_RANK)
                .mapToLong(end -> {
                    parent.arguments().checkRank(end, role);
                    return new SplittableRandom(edge.applyAsLong(end)).nextLong();
                })
                .sum();
    }

    private Group make(String call, String name, long color, int key, @Nullable Neighborhood edges, long balance) {
        Engine engine = parent.engine();
        Port port = engine.locked(() -> engine.transport().newPort());
        try {
            long[] all = new long[FIELDS * members.size()];
            parent.allGather(
                    call,
                    TypedBuffer.of(new long[] {color, key, port.number(), balance}),
                    TypedBuffer.of(all),
                    timeoutNanos);
            if (IntStream.range(0, members.size())
                            .mapToLong(rank -> all[rank * FIELDS + EDGES])
                            .sum()
                    != 0) {
                throw new IllegalArgumentException(
                        "The graph's edges do not agree: each must be a destination of its sender and a source of its receiver");
            }
            int[] ranks = IntStream.range(0, members.size())
                    .filter(rank -> all[rank * FIELDS + COLOR] == color)
                    .boxed()
                    .sorted(Comparator.comparingLong(rank -> all[rank * FIELDS + KEY]))
                    .mapToInt(Integer::intValue)
                    .toArray();
            int[] ports = Arrays.stream(ranks)
                    .map(rank -> (int) all[rank * FIELDS + PORT])
                    .toArray();
            return engine.locked(() -> parent.sibling(port, members.subgroup(name, ranks, ports), edges));
        } catch (RuntimeException e) {
            engine.runLocked(port::close);
            throw e;
        }
    }

    private int firstOnSocket() {
        Placement own = members.process(members.rank()).placement();
        return IntStream.range(0, members.size())
                .filter(rank -> members.shape().host(rank) == host()
                        && members.process(rank).placement().socket().equals(own.socket()))
                .findFirst()
                .orElseThrow();
    }

    private int host() {
        return members.shape().host(members.rank());
    }

    private String child(String how) {
        return members.name() + "/" + how;
    }
}
