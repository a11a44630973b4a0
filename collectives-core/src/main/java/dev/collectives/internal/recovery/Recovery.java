package dev.collectives.internal.recovery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.PeerFailedException;
import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.GroupState;
import dev.collectives.internal.engine.fault.AgreementRequest;
import dev.collectives.internal.engine.fault.ConsensusDriver;
import dev.collectives.internal.group.DefaultCollectiveTemplate;
import dev.collectives.internal.group.GroupFactory;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.Compatibility;
import dev.collectives.internal.wire.ConsensusMessage.Promise;
import dev.collectives.internal.wire.ConsensusMessage.Purpose;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Outcome;
import dev.collectives.internal.wire.RankSlot;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a formed world from one epoch to the next.
 *
 * <p>Every survivor joins a consensus on the old world's group, and says why it came: to recover, to grow, or because
 * its elastic job has finished. If all have finished, nothing changes. Otherwise the consensus coordinator proposes a
 * rank assignment in which survivors keep their slots and spares fill the empty ones. A recovery waits for a full world
 * until the join timeout, and then accepts the minimum size. It never waits for the slots beyond the full size, which only spares that are there fill. Once the assignment is decided, each survivor creates the
 * next epoch and closes the old groups, and the first two send an invitation to each newcomer. All then meet in a
 * barrier. If a rank is lost before that ends, the procedure starts again from the new epoch.
 */
public final class Recovery {
    /** How many survivors invite each newcomer. There are two, in case one dies just then. */
    private static final int INVITERS = 2;

    /** Stops the job thread and the application from running a recovery at the same time. */
    public final ReentrantLock recoveryLock = new ReentrantLock(true);

    private final Engine engine;
    private final WorldSettings settings;
    private final Discovery discovery;
    private final ClusterEventPublisher eventPublisher;
    private final int fullSize;
    private final int minSize;
    private final int maxSize;
    private volatile Epoch current;
    /** After a recovery that the application did not ask for, its templates stay with this older epoch. */
    private volatile @Nullable Epoch templateEpoch;

    private volatile @Nullable CollectiveException lastFailure;

    @GuardedBy("recoveryLock")
    private boolean recoveredInBackground;

    private final AtomicInteger activeRecoveries = new AtomicInteger();
    private final AtomicInteger elasticJobs = new AtomicInteger();

    public Recovery(Epoch first, int fullSize, Discovery discovery, ClusterEventPublisher eventPublisher) {
        current = first;
        this.fullSize = fullSize;
        this.discovery = discovery;
        this.eventPublisher = eventPublisher;
        engine = first.world().engine();
        settings = first.world().settings();
        minSize = requireNonNullElse(settings.membership().minSize(), fullSize);
        maxSize = requireNonNullElse(settings.elastic().maxSize(), fullSize);
    }

    public Epoch current() {
        return current;
    }

    /** Returns whether this rank sees a spare that could fill an empty slot. Other ranks may see it differently. */
    public boolean canGrow() {
        Epoch epoch = current;
        return epoch.slotNumbers().size() < maxSize
                && engine.locked(() -> assignRanks(
                                epoch, IntStream.range(0, epoch.slotNumbers().size()), _ -> 0)
                        .hasNewcomers());
    }

    /** Forms the next epoch. Returns false, and changes nothing, if all ranks came with {@link Purpose#FINISH}. */
    public boolean recover(Purpose purpose) {
        int counted = purpose == Purpose.FINISH ? 0 : 1;
        activeRecoveries.addAndGet(counted);
        try {
            boolean recovered = recoverUntilEstablished(purpose);
            lastFailure = null;
            return recovered;
        } catch (CollectiveException e) {
            lastFailure = counted == 1 ? e : null;
            throw e;
        } finally {
            activeRecoveries.addAndGet(-counted);
        }
    }

    /** Returns the epoch that the application's templates use. */
    public Epoch forTemplates() {
        Epoch old = templateEpoch;
        return old != null ? old : current;
    }

    /**
     * Prepares a recovery that the application has not asked for. If the application has used the old epoch, its calls
     * fail until it calls {@code recover()}. Otherwise some ranks would miss the change, and match their next call with
     * a different call of another rank.
     */
    @SuppressWarnings("GuardedBy") // The checker cannot follow the lock into the lambda of Engine.locked.
    public void retire(Epoch old) {
        List<Integer> gone = List.copyOf(old.gone().keySet());
        engine.runLocked(() -> {
            if (templateEpoch == null && old.isUsed()) {
                templateEpoch = old;
            }
            engine.groups()
                    .forEach(groupState -> groupState.retire(
                            groupState.equals(old.world().state()) ? gone : List.of(),
                            "The world %srecovers for the sake of its jobs. Call CollectiveCluster.recover() to go on with it"
                                    .formatted(gone.isEmpty() ? "" : "has lost its ranks " + gone + ", and ")));
        });
    }

    /** Returns whether the templates have made no call in the current epoch. */
    @SuppressWarnings("GuardedBy") // The checker cannot follow the lock into the lambda of Engine.locked.
    public boolean isUnusedByTemplates() {
        return templateEpoch != null || !engine.locked(current::isUsed);
    }

    /** Notes that the job thread has recovered the world without being asked to. */
    @GuardedBy("recoveryLock")
    public void markRecoveredInBackground() {
        recoveredInBackground = true;
    }

    /** Returns whether there has been such a recovery since this was last called. */
    @GuardedBy("recoveryLock")
    public boolean takeRecoveredInBackground() {
        boolean recovered = recoveredInBackground;
        recoveredInBackground = false;
        return recovered;
    }

    public void releaseTemplates() {
        templateEpoch = null;
    }

    /** Returns why the last recovery failed, or null if one has succeeded since. */
    public @Nullable CollectiveException lastFailure() {
        return lastFailure;
    }

    public boolean isInProgress() {
        return activeRecoveries.get() > 0;
    }

    /**
     * Takes {@link #recoveryLock}, and waits for it as long as one recovery may last. Closing the world ends the wait.
     *
     * @param check runs now and then meanwhile, and may throw to end the wait
     */
    public void awaitLock(Runnable check) {
        Timeouts timeouts = settings.timeouts();
        long timeoutNanos = DefaultCollectiveTemplate.nanos(
                timeouts.join().plus(timeouts.call()).plus(Epoch.setUpTimeout(timeouts)));
        long start = settings.ticker().nanos();
        try {
            while (!recoveryLock.tryLock(Timeouts.JOB_RETRY.toNanos(), TimeUnit.NANOSECONDS)) {
                check.run();
                if (engine.isClosing()) {
                    throw new CollectiveException("The world was closed while it was recovering", List.of());
                }
                if (settings.ticker().nanos() - start >= timeoutNanos) {
                    throw new CollectiveTimeoutException(
                            "Another thread's recovery has not ended within " + DurationText.of(timeoutNanos),
                            List.of());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CollectiveException("Interrupted while the world was recovering", List.of(), e);
        }
    }

    /** Runs an elastic job. Meanwhile the job thread leaves recoveries to it. */
    public <T> T whileElasticJobRuns(Supplier<T> elasticJob) {
        elasticJobs.incrementAndGet();
        try {
            if (!recoveryLock.tryLock()) {
                awaitLock(() -> {});
            }
            try {
                releaseTemplates();
                engine.runLocked(current.world().state()::reinstate);
            } finally {
                recoveryLock.unlock();
            }
            return elasticJob.get();
        } finally {
            elasticJobs.decrementAndGet();
        }
    }

    public boolean isElasticJobRunning() {
        return elasticJobs.get() > 0;
    }

    private boolean recoverUntilEstablished(Purpose purpose) {
        for (Purpose next = purpose; ; next = Purpose.RECOVER) {
            Epoch old = current;
            ConsensusDriver.Result result = runConsensus(old, next);
            if (result.outcome().kind() == Outcome.Kind.FINISHED) {
                return false;
            }
            Epoch begun = engine.locked(() -> beginNextEpoch(old, result));
            try {
                begun = begun.establish();
                eventPublisher.recovered(begun);
                return true;
            } catch (PeerFailedException e) {
                // Try again. Ranks that passed the barrier will fail at their next call, and join the same consensus.
            } finally {
                current = begun;
            }
        }
    }

    private ConsensusDriver.Result runConsensus(Epoch old, Purpose purpose) {
        GroupState groupState = old.world().state();
        long start = settings.ticker().nanos();
        long timeoutNanos = DefaultCollectiveTemplate.nanos(
                settings.timeouts().join().plus(settings.timeouts().call()));
        try {
            return engine.locked(() -> {
                groupState.requireClaimable();
                if (purpose != Purpose.FINISH) {
                    // Leave the other groups now, because a survivor may be waiting for this rank in one that has lost
                    // nobody.
                    engine.leaveAllExcept(groupState);
                }
                String call = purpose == Purpose.FINISH ? "the end of the job" : "recover()";
                // A job that has failed on one rank can neither finish nor grow.
                boolean endsOnAbort = purpose == Purpose.FINISH || purpose == Purpose.GROW;
                AgreementRequest request = new AgreementRequest(
                        call,
                        purpose,
                        promises -> propose(old, promises, settings.ticker().nanos() - start),
                        endsOnAbort);
                ConsensusDriver.Result result = groupState.agree(request, timeoutNanos);
                if (result.outcome().kind() != Outcome.Kind.RENEWED) {
                    result.channels().close();
                    requireFinished(old, result.outcome());
                }
                return result;
            });
        } finally {
            discovery.setSparesNeeded(false);
        }
    }

    private Optional<Outcome> propose(Epoch old, NavigableMap<Integer, Promise> promises, long waitedNanos) {
        List<Purpose> purposes =
                promises.values().stream().map(Promise::purpose).distinct().toList();
        if (purposes.contains(Purpose.SHRINK)) {
            return Optional.of(Outcome.of(Outcome.Kind.MISMATCH));
        }
        if (purposes.equals(List.of(Purpose.FINISH))) {
            return Optional.of(Outcome.of(Outcome.Kind.FINISHED));
        }
        RankAssignment assignment = assignRanks(
                old,
                promises.keySet().stream().mapToInt(Integer::intValue),
                rank -> requireNonNull(promises.get(rank)).contextId());
        int enough = purposes.contains(Purpose.RECOVER) ? fullSize : minSize;
        if (assignment.size() < enough
                && discovery.supportsSpares()
                && waitedNanos
                        < DefaultCollectiveTemplate.nanos(settings.timeouts().join())) {
            discovery.setSparesNeeded(true);
            return Optional.empty();
        }
        return Optional.of(
                assignment.toOutcome(assignment.size() < minSize ? Outcome.Kind.TOO_FEW : Outcome.Kind.RENEWED));
    }

    private RankAssignment assignRanks(Epoch old, IntStream survivors, IntUnaryOperator contextIdOf) {
        GroupMembers members = old.world().members();
        Set<UUID> assigned = Set.copyOf(members.incarnationIds());
        List<Integer> staying = survivors.boxed().toList();
        return new RankAssignment(
                maxSize,
                staying.stream()
                        .map(rank -> new RankSlot(
                                old.slotNumbers().get(rank),
                                members.process(rank).incarnationId(),
                                contextIdOf.applyAsInt(rank)))
                        .toList(),
                // A spare's registration can outlast its becoming a rank, or its death.
                discovery.spares().stream()
                        .filter(spare -> !assigned.contains(spare.member().incarnationId())
                                && !engine.transport().isGone(spare.member().incarnationId()))
                        .filter(spare -> staying.stream()
                                .allMatch(rank -> Compatibility.conflict(members.process(rank), spare.member())
                                        .isEmpty()))
                        .toList());
    }

    private void requireFinished(Epoch old, Outcome outcome) {
        if (outcome.kind() == Outcome.Kind.TOO_FEW && !discovery.supportsSpares()) {
            throw new CollectiveException(
                    ("The world cannot recover: only %d of its %d ranks are left, it needs %d, and without Hazelcast it"
                                    + " cannot get replacements. Lower collectives.cluster.min-size")
                            .formatted(outcome.slots().size(), fullSize, minSize),
                    droppedRanks(old, outcome));
        }
        if (outcome.kind() == Outcome.Kind.TOO_FEW) {
            throw new CollectiveTimeoutException(
                    ("The world cannot recover: only %d of its %d ranks were there within %s, and it needs %d."
                                    + " Start replacements, or lower collectives.cluster.min-size")
                            .formatted(
                                    outcome.slots().size(),
                                    fullSize,
                                    DurationText.of(DefaultCollectiveTemplate.nanos(
                                            settings.timeouts().join())),
                                    minSize),
                    droppedRanks(old, outcome));
        }
        if (outcome.kind() != Outcome.Kind.FINISHED) {
            throw GroupFactory.shrinkRecoverMismatch();
        }
    }

    private Epoch beginNextEpoch(Epoch old, ConsensusDriver.Result result) {
        Outcome outcome = result.outcome();
        eventPublisher.missing(droppedRanks(old, outcome));
        Epoch next = Epoch.begin(
                engine,
                settings,
                old.number() + 1,
                outcome.slots(),
                Stream.concat(old.world().members().processes().stream(), outcome.newcomers().stream())
                        .toList(),
                result.channels());
        eventPublisher.setEpoch(next);
        engine.leaveAllExcept(next.world().state());
        invite(next, outcome);
        return next;
    }

    private void invite(Epoch next, Outcome outcome) {
        GroupMembers members = next.world().members();
        Set<UUID> newcomers =
                outcome.newcomers().stream().map(MemberRecord::incarnationId).collect(Collectors.toSet());
        IntPredicate isNew = rank -> newcomers.contains(members.process(rank).incarnationId());
        if (IntStream.range(0, members.rank()).filter(isNew.negate()).count() < INVITERS) {
            ControlMessage invitation =
                    new ControlMessage.Invitation(next.number(), fullSize, outcome.slots(), members.processes());
            members.others()
                    .filter(isNew)
                    .forEach(rank ->
                            engine.transport().peer(members.peerId(rank)).send(invitation));
        }
    }

    private static List<Integer> droppedRanks(Epoch old, Outcome outcome) {
        Set<UUID> assigned =
                outcome.slots().stream().map(RankSlot::incarnationId).collect(Collectors.toSet());
        GroupMembers members = old.world().members();
        return members.others()
                .filter(rank -> !assigned.contains(members.process(rank).incarnationId()))
                .boxed()
                .toList();
    }
}
