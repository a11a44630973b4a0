package dev.collectives.internal.group;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.cluster.Discovery;
import dev.collectives.internal.cluster.Roster;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.wire.BeaconAddress;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.UcxWorker;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All the ranks, as this process sees them: it forms them into the first group, and closes all that follows from that. */
public final class World implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(World.class);
    /** Ranks learn the roster at different moments, so a short deadline for calls must not apply to the first one. */
    private static final long LEAST_FORMING_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final WorldSettings settings;
    private final @Nullable UcxWorker worker;
    private final MemberRecord self;
    private final long timeoutNanos;
    private final CountDownLatch settled = new CountDownLatch(1);
    private final CollectiveTemplate template;

    private volatile @Nullable Formed formed;
    private volatile @Nullable CollectiveException failure;
    /** Both are guarded by this. */
    private @Nullable Engine engine;

    private boolean closed;

    private record Formed(Roster roster, Group world, Map<String, Group> named) {}

    private World(WorldSettings settings, @Nullable UcxWorker worker) {
        this.settings = settings;
        this.worker = worker;
        timeoutNanos = Template.nanos(settings.timeout());
        template = new Template(() -> formed().world, timeoutNanos);
        self = new MemberRecord(
                UUID.randomUUID(),
                ProcessHandle.current().pid(),
                Placement.ofThisProcess(),
                worker == null ? new byte[0] : worker.address(),
                BeaconAddress.NONE,
                worker != null && settings.sharesMemory(),
                worker == null ? Map.of() : settings.agreed());
    }

    /** Loads UCX and starts its worker, or throws {@link dev.collectives.ucx.UcxSetupException}. Then {@link #form} it. */
    public static World open(WorldSettings settings) {
        return new World(settings, UcxWorker.start(settings.ucx()));
    }

    /** A world of one, which is formed at once and needs neither UCX nor discovery. */
    public static World alone(WorldSettings settings) {
        World world = new World(settings, null);
        world.formWith(self -> new Roster(0, List.of(self)));
        return world;
    }

    /** Waits until all ranks are there. A failure is not thrown here, but by each use of a template. */
    public void form(Discovery discovery) {
        formWith(discovery::join);
    }

    /** The template of all ranks. Its first use waits until the world has formed. */
    public CollectiveTemplate template() {
        return template;
    }

    /** The template of one of the settings' named groups. */
    public CollectiveTemplate template(String name) {
        return new Template(() -> requireNonNull(formed().named.get(name)), timeoutNanos);
    }

    /** Empty while it forms. If forming failed, the rank is -1. */
    public Optional<WorldStatus> status() {
        Formed state = formed;
        if (state == null) {
            return Optional.ofNullable(failure).map(cause -> new WorldStatus(-1, List.of(), Map.of(), cause));
        }
        Roster roster = state.roster;
        Map<Integer, String> links = new TreeMap<>();
        for (int rank = 0; rank < roster.members().size(); rank++) {
            String link = rank == roster.rank()
                    ? null
                    : state.world.engine().transport().peer(rank).link();
            if (link != null) {
                links.put(rank, link);
            }
        }
        List<String> hosts = roster.members().stream()
                .map(member -> member.placement().hostName())
                .toList();
        return Optional.of(
                new WorldStatus(roster.rank(), hosts, links, state.world.team().failure()));
    }

    /** For looking inside; it waits until the world has formed. */
    public Engine engine() {
        return formed().world.engine();
    }

    /** Ends the calls, then UCX. It may be repeated. */
    @Override
    public synchronized void close() {
        closed = true;
        if (engine != null) {
            engine.close();
        } else if (worker != null) {
            worker.close();
        }
        if (formed == null) {
            fail(new CollectiveException("The application closed before its world had formed", List.of()));
        }
    }

    void formWith(Function<MemberRecord, Roster> join) {
        try {
            Roster roster = join.apply(self);
            requireAgreement(roster);
            Group world = start(roster);
            long patience = Math.max(timeoutNanos, LEAST_FORMING_NANOS);
            // No rank goes on, and perhaps finishes, until all have the roster and can reach each other.
            world.run(Collective.BARRIER, "joining", null, null, null, null, null, 0, patience);
            Map<String, Group> named = new HashMap<>();
            new TreeMap<>(settings.groups())
                    .forEach((name, grouping) -> named.put(name, new Subgroups(world, patience).named(name, grouping)));
            formed = new Formed(roster, world, named);
            settled.countDown();
        } catch (RuntimeException | Error e) {
            CollectiveException cause = e instanceof CollectiveException known
                    ? known
                    : new CollectiveException("The world could not be formed: " + e, List.of(), e);
            if (!isClosed()) {
                LOG.error("{}", cause.getMessage(), cause.getCause());
            }
            fail(cause);
        }
    }

    private synchronized Group start(Roster roster) {
        if (closed) {
            throw new IllegalStateException("The world is closed");
        }
        int size = roster.members().size();
        Engine started = new Engine(worker, roster, settings.tuning(), self.sharesMemory());
        engine = started;
        Members members = new Members("world", roster, IntStream.range(0, size).toArray(), new int[size]);
        Group world = started.locked(
                () -> new Group(started.newTeam(started.transport().newPort(), members), settings, roster, null));
        started.start();
        return world;
    }

    /** Before any endpoint exists: peers that differ in some of these crash each other. */
    private static void requireAgreement(Roster roster) {
        List<MemberRecord> members = roster.members();
        for (String setting : members.stream()
                .flatMap(member -> member.agreed().keySet().stream())
                .distinct()
                .sorted()
                .toList()) {
            Map<String, List<Integer>> ranksByValue = IntStream.range(0, members.size())
                    .boxed()
                    .collect(Collectors.groupingBy(
                            rank -> members.get(rank).agreed().getOrDefault(setting, "not set"),
                            LinkedHashMap::new,
                            Collectors.toList()));
            if (ranksByValue.size() > 1) {
                List<Integer> most = Collections.max(ranksByValue.values(), Comparator.comparingInt(List::size));
                throw new CollectiveMismatchException(
                        setting + " must be the same on all ranks, but it is "
                                + ranksByValue.entrySet().stream()
                                        .map(value -> value.getKey() + " on ranks " + value.getValue())
                                        .collect(Collectors.joining(", and ")),
                        IntStream.range(0, members.size())
                                .filter(rank -> !most.contains(rank))
                                .boxed()
                                .toList());
            }
        }
    }

    private synchronized boolean isClosed() {
        return closed;
    }

    private synchronized void fail(CollectiveException cause) {
        if (failure == null) {
            failure = cause;
        }
        settled.countDown();
    }

    private Formed formed() {
        Formed state = formed;
        return state != null ? state : awaitFormed();
    }

    /** The join has its own deadline, so this ends. */
    private Formed awaitFormed() {
        try {
            settled.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CollectiveException("Interrupted while the world was forming", List.of(), e);
        }
        Formed state = formed;
        if (state == null) {
            throw requireNonNull(failure);
        }
        return state;
    }
}
