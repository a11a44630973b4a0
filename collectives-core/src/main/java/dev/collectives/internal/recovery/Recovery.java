package dev.collectives.internal.recovery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.PeerFailedException;
import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.engine.Team;
import dev.collectives.internal.engine.fault.Council;
import dev.collectives.internal.group.Subgroups;
import dev.collectives.internal.group.Template;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.wire.Compatibility;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.Deliberation.Ballot;
import dev.collectives.internal.wire.Deliberation.Purpose;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Outcome;
import dev.collectives.internal.wire.Seat;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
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
 * until the join timeout, and then accepts the minimum size. Once the assignment is decided, each survivor creates the
 * next epoch and closes the old groups, and the first two send an invitation to each newcomer. All then meet in a
 * barrier. If a rank is lost before that ends, the procedure starts again from the new epoch.
 */
public final class Recovery {
    /** How many survivors invite each newcomer. There are two, in case one dies just then. */
    private static final int HOSTS = 2;

    /** Stops the job thread and the application from running a recovery at the same time. */
    public final ReentrantLock turn = new ReentrantLock(true);

    private final Engine engine;
    private final WorldSettings settings;
    private final Discovery discovery;
    private final Announcer announcer;
    private final int fullSize;
    private final int minSize;
    private volatile Epoch current;
    /** After a recovery that the application did not ask for, its templates stay with this older epoch. */
    private volatile @Nullable Epoch held;

    private volatile @Nullable CollectiveException lastFailure;
    private final AtomicInteger renewals = new AtomicInteger();
    private final AtomicInteger elasticJobs = new AtomicInteger();

    public Recovery(Epoch first, int fullSize, Discovery discovery, Announcer announcer) {
        current = first;
        this.fullSize = fullSize;
        this.discovery = discovery;
        this.announcer = announcer;
        engine = first.world().engine();
        settings = first.world().settings();
        minSize = requireNonNullElse(settings.membership().minSize(), fullSize);
    }

    public Epoch current() {
        return current;
    }

    /** Returns whether this rank sees a spare that could fill an empty slot. Other ranks may see it differently. */
    public boolean canGrow() {
        Epoch epoch = current;
        return epoch.seats().size() < fullSize
                && engine.locked(
                        () -> seating(epoch, IntStream.range(0, epoch.seats().size()), _ -> 0)
                                .hasNewcomers());
    }

    /** Forms the next epoch. Returns false, and changes nothing, if all ranks came with {@link Purpose#FINISH}. */
    public boolean renew(Purpose purpose) {
        int counted = purpose == Purpose.FINISH ? 0 : 1;
        renewals.addAndGet(counted);
        try {
            boolean renewed = renewUntilEstablished(purpose);
            lastFailure = null;
            return renewed;
        } catch (CollectiveException e) {
            lastFailure = counted == 1 ? e : null;
            throw e;
        } finally {
            renewals.addAndGet(-counted);
        }
    }

    /** Returns the epoch that the application's templates use. */
    public Epoch forTemplates() {
        Epoch old = held;
        return old != null ? old : current;
    }

    /**
     * Prepares a recovery that the application has not asked for. If the application has used the old epoch, its calls
     * fail until it calls {@code recover()}. Otherwise some ranks would miss the change, and match their next call with
     * a different call of another rank.
     */
    public void retire(Epoch old) {
        List<Integer> gone = List.copyOf(old.gone().keySet());
        engine.runLocked(() -> {
            if (held == null && old.isUsed()) {
                held = old;
            }
            engine.teams()
                    .forEach(team -> team.retire(
                            team.equals(old.world().team()) ? gone : List.of(),
                            "The world has lost its ranks %s, and recovers for the sake of its jobs. Call CollectiveCluster.recover() to go on with it"
                                    .formatted(gone)));
        });
    }

    /** Returns whether the templates have made no call in the current epoch. */
    public boolean isNewToTemplates() {
        return held != null || !engine.locked(current::isUsed);
    }

    public void releaseTemplates() {
        held = null;
    }

    /** Returns why the last recovery failed, or null if one has succeeded since. */
    public @Nullable CollectiveException lastFailure() {
        return lastFailure;
    }

    public boolean isUnderWay() {
        return renewals.get() > 0;
    }

    /** Runs an elastic job. Meanwhile the job thread leaves recoveries to it. */
    public <T> T whileElasticJobRuns(Supplier<T> elasticJob) {
        elasticJobs.incrementAndGet();
        try {
            turn.lock();
            try {
                releaseTemplates();
                engine.runLocked(current.world().team()::reinstate);
            } finally {
                turn.unlock();
            }
            return elasticJob.get();
        } finally {
            elasticJobs.decrementAndGet();
        }
    }

    public boolean isLeftToElasticJob() {
        return elasticJobs.get() > 0;
    }

    private boolean renewUntilEstablished(Purpose purpose) {
        for (Purpose next = purpose; ; next = Purpose.RECOVER) {
            Epoch old = current;
            Council.Result result = deliberate(old, next);
            if (result.outcome().kind() == Outcome.Kind.FINISHED) {
                return false;
            }
            Epoch begun = engine.locked(() -> succeed(old, result));
            try {
                begun = begun.establish();
                announcer.renewed(begun);
                return true;
            } catch (PeerFailedException e) {
                // Try again. Ranks that passed the barrier will fail at their next call, and join the same consensus.
            } finally {
                current = begun;
            }
        }
    }

    private Council.Result deliberate(Epoch old, Purpose purpose) {
        Team team = old.world().team();
        long start = System.nanoTime();
        long timeoutNanos = Template.nanos(settings.membership().joinTimeout().plus(settings.timeout()));
        try {
            return engine.locked(() -> {
                team.requireCaller();
                if (purpose != Purpose.FINISH) {
                    // Leave the other groups now, because a survivor may be waiting for this rank in one that has lost
                    // nobody.
                    engine.leaveAllBut(team);
                }
                String call = purpose == Purpose.FINISH ? "the end of the job" : "recover()";
                Council.Result result = team.agree(
                        call, purpose, ballots -> draft(old, ballots, System.nanoTime() - start), timeoutNanos);
                if (result.outcome().kind() != Outcome.Kind.RENEWED) {
                    result.port().close();
                    requireFinished(old, result.outcome());
                }
                return result;
            });
        } finally {
            discovery.wantSpares(false);
        }
    }

    private Optional<Outcome> draft(Epoch old, NavigableMap<Integer, Ballot> ballots, long waitedNanos) {
        List<Purpose> purposes =
                ballots.values().stream().map(Ballot::purpose).distinct().toList();
        if (purposes.contains(Purpose.SHRINK)) {
            return Optional.of(Outcome.of(Outcome.Kind.MISMATCH));
        }
        if (purposes.equals(List.of(Purpose.FINISH))) {
            return Optional.of(Outcome.of(Outcome.Kind.FINISHED));
        }
        Seating seating = seating(
                old,
                ballots.keySet().stream().mapToInt(Integer::intValue),
                rank -> requireNonNull(ballots.get(rank)).port());
        int enough = purposes.contains(Purpose.RECOVER) ? fullSize : minSize;
        if (seating.size() < enough
                && waitedNanos < Template.nanos(settings.membership().joinTimeout())) {
            discovery.wantSpares(true);
            return Optional.empty();
        }
        return Optional.of(seating.as(seating.size() < minSize ? Outcome.Kind.TOO_FEW : Outcome.Kind.RENEWED));
    }

    private Seating seating(Epoch old, IntStream survivors, IntUnaryOperator portOf) {
        Members members = old.world().members();
        Set<UUID> seated = Set.copyOf(members.tokens());
        List<Integer> staying = survivors.boxed().toList();
        return new Seating(
                fullSize,
                staying.stream()
                        .map(rank -> new Seat(
                                old.seats().get(rank), members.process(rank).token(), portOf.applyAsInt(rank)))
                        .toList(),
                // A spare's registration can outlast its becoming a rank, or its death.
                discovery.spares().stream()
                        .filter(spare -> !seated.contains(spare.member().token())
                                && !engine.transport().isGone(spare.member().token()))
                        .filter(spare -> staying.stream()
                                .allMatch(rank -> Compatibility.conflict(members.process(rank), spare.member())
                                        .isEmpty()))
                        .toList());
    }

    private void requireFinished(Epoch old, Outcome outcome) {
        if (outcome.kind() == Outcome.Kind.TOO_FEW) {
            throw new CollectiveTimeoutException(
                    ("The world cannot recover: only %d of its %d ranks were there within %s, and it needs %d."
                                    + " Start replacements, or lower collectives.cluster.min-size")
                            .formatted(
                                    outcome.seats().size(),
                                    fullSize,
                                    DurationText.of(
                                            Template.nanos(settings.membership().joinTimeout())),
                                    minSize),
                    unseated(old, outcome));
        }
        if (outcome.kind() != Outcome.Kind.FINISHED) {
            throw Subgroups.shrinkMeetsRecover();
        }
    }

    private Epoch succeed(Epoch old, Council.Result result) {
        Outcome outcome = result.outcome();
        announcer.missing(unseated(old, outcome));
        Epoch next = Epoch.begin(
                engine,
                settings,
                old.number() + 1,
                outcome.seats(),
                Stream.concat(old.world().members().processes().stream(), outcome.newcomers().stream())
                        .toList(),
                result.port());
        announcer.follow(next);
        engine.leaveAllBut(next.world().team());
        invite(next, outcome);
        return next;
    }

    private void invite(Epoch next, Outcome outcome) {
        Members members = next.world().members();
        Set<UUID> newcomers =
                outcome.newcomers().stream().map(MemberRecord::token).collect(Collectors.toSet());
        IntPredicate isNew = rank -> newcomers.contains(members.process(rank).token());
        if (IntStream.range(0, members.rank()).filter(isNew.negate()).count() < HOSTS) {
            ControlMessage invitation =
                    new ControlMessage.Invitation(next.number(), fullSize, outcome.seats(), members.processes());
            members.others()
                    .filter(isNew)
                    .forEach(rank ->
                            engine.transport().peer(members.peerId(rank)).send(invitation));
        }
    }

    private static List<Integer> unseated(Epoch old, Outcome outcome) {
        Set<UUID> seated = outcome.seats().stream().map(Seat::token).collect(Collectors.toSet());
        Members members = old.world().members();
        return members.others()
                .filter(rank -> !seated.contains(members.process(rank).token()))
                .boxed()
                .toList();
    }
}
