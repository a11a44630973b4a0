package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.collectives.CollectiveException;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.bootstrap.Membership;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.member.HazelcastProvider;
import dev.collectives.internal.hazelcast.rendezvous.RendezvousStore.StoreContents;
import dev.collectives.internal.hazelcast.rendezvous.RendezvousStore.UnreadableEntry;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.MemberRecord;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rendezvous protocol, as one process runs it. There is no leader: every process repeats the same step.
 *
 * <ol>
 *   <li>It renews its {@link Registration} and reads the {@link RendezvousStore}.
 *   <li>If a world of this name runs, or may still run, it waits as a spare until that world assigns it a rank or is
 *       proved dead.
 *   <li>If enough processes have renewed in the current {@link LivenessRound}, it proposes a membership. The first
 *       proposal wins.
 *   <li>It takes its rank from the winning proposal, and marks its registration with that world's fingerprint.
 *   <li>It keeps the proposal in the store until no member of it still waits, and then removes it. From then on only
 *       the registrations show that the world runs, and its ranks watch for spares.
 * </ol>
 *
 * <p>Each step writes again whatever is missing, so the protocol survives the loss of entries when a Hazelcast member
 * dies or two clusters merge.
 */
final class RendezvousProtocol {
    private static final Logger log = LoggerFactory.getLogger(RendezvousProtocol.class);
    private static final Duration MIN_POLL_INTERVAL = Duration.ofMillis(15);
    private static final Duration URGENT_POLL_INTERVAL = Duration.ofMillis(50);

    private record PendingRejection(CollectiveException reason, long dueAt) {}

    private final JoinSettings settings;
    private final HazelcastProvider provider;
    private final RendezvousStore store;
    private final JoinProgress progress;
    private final SpareWatcher spareWatcher;
    private final CompletableFuture<Membership> outcome;
    private final LivenessRound livenessRound;
    private final SplitBrainGuard splitBrainGuard;
    private final LeaseTracker<Registration> rankLeases;
    private final LeaseTracker<UnauthenticatedEntry> unauthenticatedLeases;
    private final LeaseTracker<UnreadableEntry> unreadableLeases;
    private Registration registration;
    private @Nullable Membership membership;
    private @Nullable PendingRejection rejection;
    private boolean allRanksAssigned;
    private boolean announcedAsSpare;

    /**
     * Prepares the first step.
     *
     * @param outcome the result of the join. This protocol, a running world and the timeout race to complete it
     */
    RendezvousProtocol(
            JoinSettings settings,
            HazelcastProvider provider,
            RendezvousStore store,
            Registration registration,
            JoinProgress progress,
            SpareWatcher spareWatcher,
            CompletableFuture<Membership> outcome) {
        this.settings = settings;
        this.provider = provider;
        this.store = store;
        this.registration = registration;
        this.progress = progress;
        this.spareWatcher = spareWatcher;
        this.outcome = outcome;
        Ticker ticker = settings.ticker();
        livenessRound = new LivenessRound(ticker);
        splitBrainGuard = new SplitBrainGuard(settings);
        rankLeases = new LeaseTracker<>(ticker, Registration::incarnationId, Registration::sequence);
        unauthenticatedLeases = new LeaseTracker<>(ticker, UnauthenticatedEntry::key, UnauthenticatedEntry::sequence);
        unreadableLeases = new LeaseTracker<>(ticker, UnreadableEntry::key, UnreadableEntry::hash);
    }

    void step() throws InterruptedException {
        if (membership == null && outcome.state() == Future.State.SUCCESS) {
            acceptRank(outcome.resultNow());
            allRanksAssigned = true; // A running world assigned the rank, so the store has no proposal to maintain.
        }
        registration = registration.renewed();
        store.register(registration);
        if (membership != null) {
            StoreContents contents = store.read();
            spareWatcher.update(contents.registrations(), registration, membership);
            maintainProposal(membership, contents);
        } else if (rejection == null) {
            seekRank(store.read());
        }
    }

    /**
     * Returns the time until the next step, which is short while processes come and go and grows while they only wait.
     */
    Duration pollInterval() {
        if (membership != null && spareWatcher.isUrgent()) {
            return URGENT_POLL_INTERVAL;
        }
        if (allRanksAssigned) {
            return Timeouts.RENDEZVOUS_RENEWAL;
        }
        long millis = NANOSECONDS.toMillis(livenessRound.nanosSinceStart()) / 16;
        return Duration.ofMillis(
                Math.clamp(millis, MIN_POLL_INTERVAL.toMillis(), Timeouts.RENDEZVOUS_MAX_POLL.toMillis()));
    }

    /** Returns the reason why this process cannot join, once it is due to leave. */
    Optional<CollectiveException> rejection() {
        return Optional.ofNullable(rejection)
                .filter(due -> settings.ticker().nanos() - due.dueAt() >= 0)
                .map(PendingRejection::reason);
    }

    /** Returns whether leaving now could keep another process from learning its rank. */
    boolean mustLinger() {
        return membership != null && !allRanksAssigned;
    }

    private void seekRank(StoreContents contents) throws InterruptedException {
        List<Registration> renewed = livenessRound.renewedThisRound(contents.registrations());
        List<Registration> assigned = contents.assigned();
        List<Registration> possiblyRunning = splitBrainGuard.update(assigned);
        List<Registration> liveRanks = rankLeases.recentlyRenewed(assigned);
        List<UnauthenticatedEntry> liveUnauthenticated =
                unauthenticatedLeases.recentlyRenewed(contents.unauthenticated());
        List<UnreadableEntry> liveUnreadable = unreadableLeases.recentlyRenewed(contents.unreadable());
        registration = registration.withVeto(!possiblyRunning.isEmpty());
        progress.recordPoll(contents, renewed, possiblyRunning, liveUnauthenticated);

        Membership offer = new Membership(rankIn(contents.proposal()), contents.proposal());
        if (offer.rank() >= 0
                && possiblyRunning.stream().allMatch(rank -> rank.worldFingerprint() == offer.fingerprint())) {
            if (outcome.complete(offer)) {
                acceptRank(offer);
            }
        } else if (!possiblyRunning.isEmpty()) {
            waitAsSpare(liveRanks);
        } else if (contents.unauthenticated().stream().anyMatch(UnauthenticatedEntry::hasRank)) {
            liveUnauthenticated.stream()
                    .filter(UnauthenticatedEntry::hasRank)
                    .findFirst()
                    .ifPresent(rank -> reject(JoinValidator.secretMismatch(settings, rank), Duration.ZERO));
        } else if (offer.members().isEmpty()
                && contents.registrations().stream().noneMatch(Registration::vetoesNewWorld)) {
            proposeWorld(new RankAssigner(registration.size(), renewed), liveUnreadable);
        }
    }

    private void waitAsSpare(List<Registration> liveRanks) {
        liveRanks.stream()
                .flatMap(rank -> JoinValidator.mismatch(settings.name(), registration, rank).stream())
                .findFirst()
                .ifPresent(reason -> reject(reason, Duration.ZERO));
        if (rejection == null && !liveRanks.isEmpty() && !announcedAsSpare) {
            announcedAsSpare = true;
            log.info("The world '{}' runs without this process, which waits as a spare", settings.name());
        }
    }

    /**
     * Proposes a membership if enough processes are alive. After a conflict this process lingers, so that the others
     * see the conflict too and do not wait for their timeouts.
     */
    private void proposeWorld(RankAssigner assigner, List<UnreadableEntry> liveUnreadable) throws InterruptedException {
        assigner.conflict()
                .or(() -> liveUnreadable.stream().findFirst().map(RendezvousProtocol::incompatibleRelease))
                .ifPresent(reason -> reject(reason, Timeouts.RENDEZVOUS_LINGER));
        if (rejection == null && assigner.isFull()) {
            List<String> unreachableSeeds = provider.unreachableSeeds();
            progress.recordUnreachableSeeds(unreachableSeeds);
            if (unreachableSeeds.isEmpty()) {
                store.propose(assigner.members());
            }
        }
    }

    private void reject(CollectiveException reason, Duration after) {
        rejection = new PendingRejection(reason, settings.ticker().nanos() + after.toNanos());
    }

    private void acceptRank(Membership given) {
        membership = given;
        registration = registration.assignedTo(given.fingerprint());
    }

    private void maintainProposal(Membership assigned, StoreContents contents) {
        if (allRanksAssigned) {
            return;
        }
        List<UUID> waiting = contents.registrations().stream()
                .filter(Registration::isWaiting)
                .map(Registration::incarnationId)
                .toList();
        if (assigned.members().stream().map(MemberRecord::incarnationId).noneMatch(waiting::contains)) {
            store.clearProposal();
            allRanksAssigned = true;
        } else if (contents.proposal().isEmpty()) {
            store.propose(assigned.members());
        }
    }

    private int rankIn(List<MemberRecord> members) {
        return members.stream().map(MemberRecord::incarnationId).toList().indexOf(registration.incarnationId());
    }

    private static CollectiveException incompatibleRelease(UnreadableEntry entry) {
        return new JoinFailure(
                        entry.cause().getMessage() + ".",
                        "Run releases that have a wire version in common, as the same release always has.")
                .toException(List.of(), entry.cause());
    }
}
