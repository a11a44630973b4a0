package dev.collectives.internal.world;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.ClusterMember;
import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveVersions;
import dev.collectives.ElasticRunner;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.bootstrap.FixedDiscovery;
import dev.collectives.internal.bootstrap.Roster;
import dev.collectives.internal.config.MembershipSettings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.elastic.ElasticLoop;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.flight.FailureLog;
import dev.collectives.internal.flight.FlightDesk;
import dev.collectives.internal.flight.Testimony;
import dev.collectives.internal.group.Template;
import dev.collectives.internal.jobs.JobCatalog;
import dev.collectives.internal.jobs.JobService;
import dev.collectives.internal.recovery.Announcer;
import dev.collectives.internal.recovery.Epoch;
import dev.collectives.internal.recovery.Recovery;
import dev.collectives.internal.transport.Beacon;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.transport.Port;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.ControlMessage.Invitation;
import dev.collectives.internal.wire.Deliberation.Purpose;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Seat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This process's part in a world. It starts the engine, waits to become a rank, and closes everything at the end. */
public final class World implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(World.class);

    private final WorldSettings settings;
    private final @Nullable Beacon beacon;
    private final MemberRecord self;
    private final Engine engine;
    private final Port firstPort;
    private final Announcer announcer;
    private final FlightDesk flightDesk;
    private final long timeoutNanos;
    private final CountDownLatch settled = new CountDownLatch(1);
    private final CollectiveTemplate template;

    private volatile @Nullable Recovery formed;
    private volatile @Nullable CollectiveException failure;
    private volatile @Nullable JobService jobs;
    private volatile boolean closed;

    /** This and {@link #invitation} are guarded by the engine's lock. */
    private @Nullable Discovery discovery;

    private @Nullable Invitation invitation;

    private World(WorldSettings settings, Presence presence) {
        this.settings = settings;
        beacon = presence.beacon();
        MembershipSettings membership = settings.membership();
        announcer = new Announcer(
                membership.events().andThen(_ -> Optional.ofNullable(jobs).ifPresent(JobService::nudge)));
        timeoutNanos = Template.nanos(settings.timeout());
        template = new Template(() -> formed().forTemplates().world(), timeoutNanos);
        self = presence.self();
        engine = new Engine(presence.worker(), self, settings.transport(), new Listener());
        firstPort = engine.transport().newPort();
        flightDesk = new FlightDesk(engine);
        engine.start(new FailureLog(this::flight)::failed);
    }

    /**
     * Loads UCX and starts its worker, or throws {@link dev.collectives.ucx.UcxSetupException}. Call {@link #form}
     * next.
     */
    public static World open(WorldSettings settings, Services services) {
        return new World(settings, Presence.open(settings, services));
    }

    public static World open(WorldSettings settings) {
        return open(settings, Services.NONE);
    }

    /** Returns a world of one, which is formed at once and needs neither UCX nor discovery. */
    public static World alone(WorldSettings settings, Services services) {
        World world = new World(settings, Presence.alone(settings, services));
        world.form(new FixedDiscovery(self -> new Roster(0, List.of(self))));
        return world;
    }

    /** Waits until this process is a rank. It does not throw a failure; each use of a template does. */
    public void form(Discovery source) {
        try {
            engine.runLocked(() -> discovery = source);
            source.onDeparture(engine.transport()::suspectAll);
            Roster roster = source.join(self);
            AgreedSettings.require(roster.members());
            Invitation terms = engine.locked(() -> requireNonNullElse(invitation, founding(roster)));
            formed = new Recovery(establish(engine.locked(() -> begin(terms))), terms.fullSize(), source, announcer);
            settled.countDown();
        } catch (RuntimeException | Error e) {
            CollectiveException cause = e instanceof CollectiveException known
                    ? known
                    : new CollectiveException("The world could not be formed: " + e, List.of(), e);
            logUnlessClosed(cause);
            fail(cause);
        }
    }

    /** Returns the template of all ranks. Its first use waits until the world has formed. */
    public CollectiveTemplate template() {
        return template;
    }

    /** Returns the template of one of the settings' named groups. */
    public CollectiveTemplate template(String name) {
        return new Template(() -> formed().forTemplates().group(name), timeoutNanos);
    }

    public CollectiveVersions versions() {
        return Versions.withUcx(
                self.abilities().ucx().isEmpty() ? null : self.abilities().ucx());
    }

    public CollectiveCluster cluster() {
        return new Cluster();
    }

    public ElasticRunner elasticRunner() {
        return new ElasticLoop(this::formed, template, timeoutNanos);
    }

    /** Starts the job thread, if the catalog has any jobs. */
    public JobService serve(JobCatalog catalog) {
        JobService service = new JobService(this::formed, settings, catalog);
        jobs = service;
        service.start();
        return service;
    }

    public int queuedJobs() {
        return Optional.ofNullable(jobs).map(JobService::queued).orElse(0);
    }

    /** Asks every rank for its last calls, and waits two seconds at most. Returns empty if the world has not formed. */
    public Optional<List<Testimony>> flight() {
        return Optional.ofNullable(formed)
                .flatMap(state -> flightDesk.gather(state.current().world().members()));
    }

    /** Returns empty while the world forms. If forming has failed, the status has rank -1. */
    public Optional<WorldStatus> status() {
        Recovery state = formed;
        if (state == null) {
            return Optional.ofNullable(failure).map(WorldStatus::failed);
        }
        return Optional.of(WorldStatus.of(state));
    }

    /** Applies a function to the current world under the engine's lock. It does not wait for the world to form. */
    public <T> Optional<T> inspect(BiFunction<Members, PlanCache, T> look) {
        return Optional.ofNullable(formed)
                .map(state -> state.current().world())
                .flatMap(world -> engine.peek(() -> look.apply(world.members(), world.plans())));
    }

    /** Returns the engine, for reports and tests. */
    public Engine engine() {
        return engine;
    }

    /** Stops the jobs, fails pending calls and closes UCX. It may be called again. */
    @Override
    public synchronized void close() {
        closed = true;
        Optional.ofNullable(jobs).ifPresent(JobService::close);
        try (beacon) {
            engine.close();
        }
        if (formed == null) {
            fail(new CollectiveException("The application closed before its world had formed", List.of()));
        }
    }

    private static Invitation founding(Roster roster) {
        List<MemberRecord> members = roster.members();
        List<Seat> seats = IntStream.range(0, members.size())
                .mapToObj(rank -> new Seat(rank, members.get(rank).token(), Transport.FIRST_PORT))
                .toList();
        return new Invitation(1, members.size(), seats, members);
    }

    private Epoch begin(Invitation terms) {
        Epoch first = Epoch.begin(engine, settings, terms.epoch(), terms.seats(), terms.members(), firstPort);
        announcer.follow(first);
        return first;
    }

    /**
     * Establishes the first epoch. If that fails, other ranks may still have succeeded, so this rank stays a member of
     * the broken world and can recover with them.
     */
    private Epoch establish(Epoch first) {
        announcer.joined(first);
        try {
            return first.establish();
        } catch (CollectiveException e) {
            logUnlessClosed(e);
            return first;
        }
    }

    private void logUnlessClosed(CollectiveException cause) {
        if (!closed) {
            LOG.error("{}", cause.getMessage(), cause.getCause());
        }
    }

    private synchronized void fail(CollectiveException cause) {
        if (failure == null) {
            failure = cause;
        }
        settled.countDown();
    }

    private Recovery formed() {
        Recovery state = formed;
        return state != null ? state : awaitFormed();
    }

    /**
     * Waits until the world has formed or failed to. The join's deadline bounds the wait, unless this process is a
     * spare.
     */
    private Recovery awaitFormed() {
        try {
            settled.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CollectiveException("Interrupted while the world was forming", List.of(), e);
        }
        Recovery state = formed;
        if (state == null) {
            throw requireNonNull(failure);
        }
        return state;
    }

    private final class Listener implements Transport.WorldListener {
        @Override
        public void invited(Invitation offer) {
            int rank =
                    offer.members().stream().map(MemberRecord::token).toList().indexOf(self.token());
            if (rank >= 0 && discovery != null && discovery.seat(new Roster(rank, offer.members()))) {
                invitation = offer;
            }
        }

        @Override
        public void received(Peer sender, ControlMessage message) {
            flightDesk.received(sender, message);
        }

        @Override
        public void gone(Peer peer) {
            announcer.lost(peer);
        }

        @Override
        public void left(Peer peer) {
            announcer.left(peer);
        }
    }

    private final class Cluster implements CollectiveCluster {
        @Override
        public long epoch() {
            return formed().current().number();
        }

        @Override
        public List<ClusterMember> members() {
            return formed().current().members();
        }

        @Override
        public CollectiveVersions versions() {
            return World.this.versions();
        }

        @Override
        public void recover() {
            Optional.ofNullable(jobs).ifPresentOrElse(JobService::recover, () -> formed().renew(Purpose.RECOVER));
        }
    }
}
