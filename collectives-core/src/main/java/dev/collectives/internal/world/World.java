package dev.collectives.internal.world;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.collectives.ClusterMember;
import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveVersions;
import dev.collectives.ElasticRunner;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.bootstrap.FixedDiscovery;
import dev.collectives.internal.bootstrap.Membership;
import dev.collectives.internal.bootstrap.StaticRendezvous;
import dev.collectives.internal.config.LinkSettings;
import dev.collectives.internal.config.MembershipSettings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.elastic.DefaultElasticRunner;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.flight.FailureLog;
import dev.collectives.internal.flight.FlightRecordCollector;
import dev.collectives.internal.flight.RankSnapshot;
import dev.collectives.internal.group.DefaultCollectiveTemplate;
import dev.collectives.internal.jobs.JobCatalog;
import dev.collectives.internal.jobs.JobService;
import dev.collectives.internal.recovery.ClusterEventPublisher;
import dev.collectives.internal.recovery.Epoch;
import dev.collectives.internal.recovery.Recovery;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.transport.LivenessPort;
import dev.collectives.internal.transport.Network;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.wire.ConsensusMessage.Purpose;
import dev.collectives.internal.wire.ControlMessage.Invitation;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.RankSlot;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This process's part in a world. It starts the engine, waits to become a rank, and closes everything at the end. */
public final class World implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(World.class);

    private final WorldSettings settings;
    private final @Nullable LivenessPort livenessPort;
    private final MemberRecord self;
    private final Engine engine;
    private final GroupChannels firstChannels;
    private final ClusterEventPublisher eventPublisher;
    private final FlightRecordCollector flightRecords;
    private final long timeoutNanos;
    private final CountDownLatch formedOrFailed = new CountDownLatch(1);
    private final CollectiveTemplate template;

    private volatile @Nullable Recovery formed;
    private final AtomicReference<@Nullable CollectiveException> failure = new AtomicReference<>();
    private volatile @Nullable JobService jobs;
    private volatile boolean closed;

    /** This and {@link #invitation} are guarded by the engine's lock. */
    private @Nullable Discovery discovery;

    private @Nullable Invitation invitation;

    private World(WorldSettings settings, LocalEndpoint endpoint) {
        this(settings, endpoint.self(), endpoint.network(), endpoint.livenessPort());
    }

    private World(
            WorldSettings settings, MemberRecord self, @Nullable Network network, @Nullable LivenessPort livenessPort) {
        this.settings = settings;
        this.livenessPort = livenessPort;
        MembershipSettings membership = settings.membership();
        eventPublisher = new ClusterEventPublisher(
                membership.events().andThen(_ -> Optional.ofNullable(jobs).ifPresent(JobService::wake)));
        timeoutNanos = DefaultCollectiveTemplate.nanos(settings.timeouts().call());
        template = new DefaultCollectiveTemplate(() -> formed().forTemplates().world(), timeoutNanos);
        this.self = self;
        engine = new Engine(network, self, settings.transport(), new TransportListener());
        firstChannels = engine.transport().newGroupChannels();
        flightRecords = new FlightRecordCollector(engine);
        engine.transport().addHandler(flightRecords);
        engine.start(new FailureLog(this::flight)::failed);
    }

    /**
     * Starts the link, or throws {@link dev.collectives.ucx.UcxSetupException}. Call {@link #form}
     * next.
     */
    public static World open(WorldSettings settings, AdvertisedServices services) {
        Rehearsal.startOnce(settings.link());
        LocalEndpoint endpoint = LocalEndpoint.open(settings, services);
        try {
            return new World(settings, endpoint);
        } catch (RuntimeException | Error e) {
            endpoint.close();
            throw e;
        }
    }

    public static World open(WorldSettings settings) {
        return open(settings, AdvertisedServices.NONE);
    }

    /** Returns a world that reaches its peers through the given network. Call {@link #form} next. */
    public static World on(Network network, MemberRecord self, WorldSettings settings) {
        return new World(settings, self, network, null);
    }

    /** Returns a world of one, which is formed at once and needs neither UCX nor discovery. */
    public static World alone(WorldSettings settings, AdvertisedServices services) {
        World world = new World(settings, LocalEndpoint.alone(settings, services));
        world.form(new FixedDiscovery(self -> new Membership(0, List.of(self))));
        return world;
    }

    /** Waits until this process is a rank. It does not throw a failure; each use of a template does. */
    public void form(Discovery source) {
        form(source, Epoch::establish, this::logUnlessClosed);
    }

    /** Does the same for ranks that know their numbers. The first barrier has what is left of the join's time. */
    public void form(StaticRendezvous rendezvous) {
        form(rendezvous.discovery(), first -> first.establish(rendezvous::timeLeft), this::logUnlessClosed);
    }

    /** Does the same, but lets the caller establish the first epoch, and hands it a failure instead of logging it. */
    void form(Discovery source, UnaryOperator<Epoch> setUp, Consumer<CollectiveException> onFailure) {
        try {
            engine.runLocked(() -> discovery = source);
            source.onDeparture(engine.transport()::suspectAll);
            Membership membership = source.join(self);
            AgreedSettings.require(membership.members());
            Invitation accepted = engine.locked(() -> requireNonNullElse(invitation, firstInvitation(membership)));
            formed = new Recovery(
                    establish(engine.locked(() -> begin(accepted)), setUp, onFailure),
                    accepted.fullSize(),
                    source,
                    eventPublisher);
            formedOrFailed.countDown();
        } catch (RuntimeException | Error e) {
            CollectiveException cause = e instanceof CollectiveException known
                    ? known
                    : new CollectiveException("The world could not be formed: " + e, List.of(), e);
            onFailure.accept(cause);
            fail(cause);
        }
    }

    /** Returns the template of all ranks. Its first use waits until the world has formed. */
    public CollectiveTemplate template() {
        return template;
    }

    /** Returns the template of one of the settings' named groups. */
    public CollectiveTemplate template(String name) {
        return new DefaultCollectiveTemplate(() -> formed().forTemplates().group(name), timeoutNanos);
    }

    public CollectiveVersions versions() {
        return Versions.withUcx(
                self.capabilities().ucx().isEmpty() ? null : self.capabilities().ucx());
    }

    public CollectiveCluster cluster() {
        return new DefaultCluster();
    }

    public ElasticRunner elasticRunner() {
        return new DefaultElasticRunner(this::formed, template, timeoutNanos);
    }

    /** Starts the job thread, if the catalog has any jobs. */
    public JobService startJobs(JobCatalog catalog) {
        JobService service = new JobService(this::formed, settings, catalog);
        jobs = service;
        service.start();
        return service;
    }

    public int queuedJobs() {
        return Optional.ofNullable(jobs).map(JobService::queued).orElse(0);
    }

    /** Asks every rank for its last calls, and waits two seconds at most. Returns empty if the world has not formed. */
    public Optional<List<RankSnapshot>> flight() {
        return Optional.ofNullable(formed)
                .flatMap(state -> flightRecords.gather(state.current().world().members()));
    }

    /** Returns empty while the world forms. If forming has failed, the status has rank -1. */
    public Optional<WorldStatus> status() {
        Recovery state = formed;
        if (state == null) {
            return Optional.ofNullable(failure.get()).map(cause -> WorldStatus.failed(cause, settings.link()));
        }
        return Optional.of(WorldStatus.of(state, settings.link()));
    }

    /** Applies a function to the current world under the engine's lock. It does not wait for the world to form. */
    public <T> Optional<T> inspect(BiFunction<GroupMembers, PlanCache, T> inspector) {
        return Optional.ofNullable(formed)
                .map(state -> state.current().world())
                .flatMap(world -> engine.tryInspect(() -> inspector.apply(world.members(), world.plans())));
    }

    public LinkSettings link() {
        return settings.link();
    }

    /** Returns the engine, for reports and tests. */
    public Engine engine() {
        return engine;
    }

    /** Stops the jobs, fails pending calls and closes the link. It may be called again. */
    @Override
    public synchronized void close() {
        closed = true;
        try (livenessPort;
                engine) {
            Optional.ofNullable(jobs).ifPresent(JobService::close);
        } finally {
            if (formed == null) {
                fail(closedEarly());
            }
        }
    }

    private static Invitation firstInvitation(Membership membership) {
        List<MemberRecord> members = membership.members();
        List<RankSlot> slots = IntStream.range(0, members.size())
                .mapToObj(rank -> new RankSlot(rank, members.get(rank).incarnationId(), Transport.FIRST_CONTEXT_ID))
                .toList();
        return new Invitation(1, members.size(), slots, members);
    }

    private Epoch begin(Invitation accepted) {
        Epoch first =
                Epoch.begin(engine, settings, accepted.epoch(), accepted.slots(), accepted.members(), firstChannels);
        eventPublisher.setEpoch(first);
        return first;
    }

    /**
     * Establishes the first epoch. If that fails, other ranks may still have succeeded, so this rank stays a member of
     * the broken world and can recover with them.
     */
    private Epoch establish(Epoch first, UnaryOperator<Epoch> setUp, Consumer<CollectiveException> onFailure) {
        eventPublisher.joined(first);
        try {
            return setUp.apply(first);
        } catch (CollectiveException e) {
            onFailure.accept(e);
            return first;
        }
    }

    private static CollectiveException closedEarly() {
        return new CollectiveException("The application closed before its world had formed", List.of());
    }

    private void logUnlessClosed(CollectiveException cause) {
        if (!closed) {
            LOG.error("{}", cause.getMessage(), cause.getCause());
        }
    }

    private void fail(CollectiveException cause) {
        failure.compareAndSet(null, cause);
        formedOrFailed.countDown();
    }

    private Recovery formed() {
        Recovery state = formed;
        return state != null ? state : awaitFormed();
    }

    /**
     * Waits until the world has formed or failed to. The join's deadline bounds the wait, unless this process is a spare.
     * Then closing ends it.
     */
    private Recovery awaitFormed() {
        try {
            while (!formedOrFailed.await(1, TimeUnit.SECONDS) && !closed) {
                LOG.trace("The world has not formed yet");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CollectiveException("Interrupted while the world was forming", List.of(), e);
        }
        Recovery state = formed;
        if (state == null) {
            throw requireNonNullElseGet(failure.get(), World::closedEarly);
        }
        return state;
    }

    private final class TransportListener implements Transport.WorldListener {
        @Override
        public void invited(Invitation offer) {
            int rank = offer.members().stream()
                    .map(MemberRecord::incarnationId)
                    .toList()
                    .indexOf(self.incarnationId());
            if (rank >= 0 && discovery != null && discovery.assignRank(new Membership(rank, offer.members()))) {
                invitation = offer;
            }
        }

        @Override
        public void gone(Peer peer) {
            eventPublisher.lost(peer);
        }

        @Override
        public void left(Peer peer) {
            eventPublisher.left(peer);
        }
    }

    private final class DefaultCluster implements CollectiveCluster {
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
            Optional.ofNullable(jobs).ifPresentOrElse(JobService::recover, () -> formed().recover(Purpose.RECOVER));
        }
    }
}
