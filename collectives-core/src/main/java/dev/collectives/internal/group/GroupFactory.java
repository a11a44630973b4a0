package dev.collectives.internal.group;

import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.Neighborhood;
import dev.collectives.internal.config.Grouping;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.fault.AgreementRequest;
import dev.collectives.internal.engine.fault.ConsensusDriver;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.wire.ConsensusMessage.Promise;
import dev.collectives.internal.wire.ConsensusMessage.Purpose;
import dev.collectives.internal.wire.Outcome;
import dev.collectives.internal.wire.RankSlot;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Creates groups from a parent group. Most come from one allgather of every rank's color, key and context id. A
 * shrunken group comes from a consensus of the survivors.
 */
public final class GroupFactory {
    private static final int COLOR = 0;
    private static final int KEY = 1;
    private static final int CONTEXT_ID = 2;
    /**
     * Each rank adds a hash for every outgoing edge and subtracts one for every incoming edge. The sum over all ranks
     * is 0 if both ends name each edge.
     */
    private static final int EDGE_CHECKSUM = 3;

    private static final int FIELDS = 4;

    private final Group parent;
    private final GroupMembers members;
    private final long timeoutNanos;

    public GroupFactory(Group parent, long timeoutNanos) {
        this.parent = parent;
        this.timeoutNanos = timeoutNanos;
        members = parent.members();
    }

    Group duplicate() {
        return create("duplicate", childName("duplicate"), 0, 0, null, 0);
    }

    Group split(int color, int key) {
        if (color < 0) {
            throw new IllegalArgumentException("A color is 0 or more, but got " + color);
        }
        return create("split", childName("split " + color), color, key, null, 0);
    }

    /** The first rank collects the context ids, and sends them to the others. */
    @SuppressWarnings("GuardedBy") // The checker cannot follow the lock into the lambda of Engine.locked.
    Group subgroup(int[] ranks, int tag) {
        Arrays.stream(ranks).forEach(rank -> parent.arguments().checkRank(rank, "rank"));
        if (tag < 0
                || Arrays.stream(ranks).distinct().count() < ranks.length
                || Arrays.stream(ranks).noneMatch(rank -> rank == members.rank())) {
            throw new IllegalArgumentException(
                    "A subgroup needs a tag of 0 or more, and distinct ranks that include this one, but got %d and %s"
                            .formatted(tag, Arrays.toString(ranks)));
        }
        Engine engine = parent.engine();
        GroupChannels channels = engine.locked(() -> engine.transport().newGroupChannels());
        try {
            int[] contextIds = exchange(channels.contextId(), ranks, tag % (SpecialMessages.HIDDEN_TAGS / 2));
            return engine.locked(() ->
                    parent.newGroup(channels, members.subgroup(childName("subgroup " + tag), ranks, contextIds), null));
        } catch (RuntimeException | Error e) {
            engine.runLocked(channels::close);
            throw e;
        }
    }

    private int[] exchange(int contextId, int[] ranks, int tag) {
        SpecialMessages messages = new SpecialMessages(parent, timeoutNanos);
        Arrays.stream(ranks).forEach(messages::requireHiddenTags);
        int[] own = {contextId, Arrays.hashCode(ranks)};
        int[] all = new int[ranks.length];
        if (ranks[0] != members.rank()) {
            messages.sendHidden(TypedBuffer.of(own), ranks[0], tag);
            messages.receiveHidden(TypedBuffer.of(all), ranks[0], tag);
            return all;
        }
        all[0] = contextId;
        for (int i = 1; i < ranks.length; i++) {
            int[] theirs = new int[own.length];
            messages.receiveHidden(TypedBuffer.of(theirs), ranks[i], tag);
            if (theirs[1] != own[1]) {
                throw parent.abortAndAgree(
                        new IllegalArgumentException("Rank %d has called subgroup with other ranks than %s"
                                .formatted(ranks[i], Arrays.toString(ranks))));
            }
            all[i] = theirs[0];
        }
        for (int i = 1; i < ranks.length; i++) {
            messages.sendHidden(TypedBuffer.of(all), ranks[i], tag);
        }
        return all;
    }

    /** A duplicate, with the same edges, that {@code finish} creates once the exchange is done. */
    record PendingDuplicate(CollectiveRequest exchange, Supplier<Group> finish) {}

    @SuppressWarnings("GuardedBy") // The checker cannot follow the lock into the lambda of Engine.locked.
    PendingDuplicate startDuplicate() {
        Engine engine = parent.engine();
        GroupChannels channels = engine.locked(() -> engine.transport().newGroupChannels());
        int[] contextIds = new int[members.size()];
        int[] ranks = IntStream.range(0, members.size()).toArray();
        try {
            CollectiveRequest exchange = new AsyncOperations(() -> parent, timeoutNanos)
                    .allGather(TypedBuffer.of(new int[] {channels.contextId()}), TypedBuffer.of(contextIds));
            return new PendingDuplicate(exchange, () -> {
                try {
                    exchange.await();
                } catch (RuntimeException | Error e) {
                    engine.runLocked(channels::close);
                    throw e;
                }
                return engine.locked(() -> parent.newGroup(
                        channels,
                        members.subgroup(childName("duplicate"), ranks, contextIds),
                        parent.neighborhoodIfAny()));
            });
        } catch (RuntimeException | Error e) {
            engine.runLocked(channels::close);
            throw e;
        }
    }

    Group splitByHost() {
        return create("splitByHost", childName("host"), host(), 0, null, 0);
    }

    @SuppressWarnings("GuardedBy") // The checker cannot follow the lock into the lambda of Engine.locked.
    Group shrink() {
        return parent.engine().locked(() -> {
            ConsensusDriver.Result result = parent.state()
                    .agree(
                            new AgreementRequest("shrink()", Purpose.SHRINK, this::proposeSurvivors, false),
                            timeoutNanos);
            if (result.outcome().kind() != Outcome.Kind.SHRUNK) {
                result.channels().close();
                throw shrinkRecoverMismatch();
            }
            List<RankSlot> slots = result.outcome().slots();
            int[] ranks = slots.stream().mapToInt(RankSlot::number).toArray();
            int[] contextIds = slots.stream().mapToInt(RankSlot::contextId).toArray();
            return parent.newGroup(result.channels(), members.subgroup(childName("shrink"), ranks, contextIds), null);
        });
    }

    public static CollectiveMismatchException shrinkRecoverMismatch() {
        return new CollectiveMismatchException(
                "Some ranks called shrink() on the world, and others recover()", List.of());
    }

    private Optional<Outcome> proposeSurvivors(NavigableMap<Integer, Promise> promises) {
        if (promises.values().stream().anyMatch(promise -> promise.purpose() != Purpose.SHRINK)) {
            return Optional.of(Outcome.of(Outcome.Kind.MISMATCH));
        }
        List<RankSlot> slots = promises.entrySet().stream()
                .map(vote -> new RankSlot(
                        vote.getKey(),
                        members.process(vote.getKey()).incarnationId(),
                        vote.getValue().contextId()))
                .toList();
        return Optional.of(new Outcome(Outcome.Kind.SHRUNK, slots, List.of()));
    }

    public Group named(String name, Grouping grouping) {
        long place = switch (grouping.by()) {
            case COLOR -> 0;
            case HOST -> host();
            case SOCKET -> firstOnSocket();
        };
        return create("group '" + name + "'", name, place << Integer.SIZE | grouping.color(), 0, null, 0);
    }

    Group cartesian(CartesianGrid grid) {
        return create(
                "cartesian of " + grid + ": allGather",
                childName("cartesian"),
                0,
                0,
                grid.neighborhood(members.rank()),
                0);
    }

    Group graph(int[] sources, int[] destinations) {
        int rank = members.rank();
        long edgeChecksum = edgeSum(
                        ArgumentBinder.notNull(destinations, "array of destinations"),
                        "destination",
                        to -> (long) rank << Integer.SIZE | to)
                - edgeSum(
                        ArgumentBinder.notNull(sources, "array of sources"),
                        "source",
                        from -> (long) from << Integer.SIZE | rank);
        if (Arrays.stream(sources).filter(from -> from == rank).count()
                != Arrays.stream(destinations).filter(to -> to == rank).count()) {
            throw new IllegalArgumentException(
                    "An edge from a rank to itself must be among both its sources and its destinations");
        }
        return create(
                "graph", childName("graph"), 0, 0, new Neighborhood(rank, sources, destinations, false), edgeChecksum);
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

    @SuppressWarnings("GuardedBy") // The checker cannot follow the lock into the lambda of Engine.locked.
    private Group create(
            String call, String name, long color, int key, @Nullable Neighborhood edges, long edgeChecksum) {
        Engine engine = parent.engine();
        GroupChannels channels = engine.locked(() -> engine.transport().newGroupChannels());
        try {
            long[] all = new long[FIELDS * members.size()];
            parent.allGather(
                    call,
                    TypedBuffer.of(new long[] {color, key, channels.contextId(), edgeChecksum}),
                    TypedBuffer.of(all),
                    timeoutNanos);
            if (IntStream.range(0, members.size())
                            .mapToLong(rank -> all[rank * FIELDS + EDGE_CHECKSUM])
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
            int[] contextIds = Arrays.stream(ranks)
                    .map(rank -> (int) all[rank * FIELDS + CONTEXT_ID])
                    .toArray();
            return engine.locked(() -> parent.newGroup(channels, members.subgroup(name, ranks, contextIds), edges));
        } catch (RuntimeException | Error e) {
            engine.runLocked(channels::close);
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

    private String childName(String how) {
        return members.name() + "/" + how;
    }
}
