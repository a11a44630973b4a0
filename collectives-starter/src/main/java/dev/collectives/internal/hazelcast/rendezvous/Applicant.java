package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.collectives.CollectiveException;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.bootstrap.Roster;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.member.Venue;
import dev.collectives.internal.hazelcast.rendezvous.Lobby.Contents;
import dev.collectives.internal.hazelcast.rendezvous.Lobby.Unreadable;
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
public final class Applicant {
    public static final Duration LONGEST_PAUSE = Duration.ofMillis(500);

    /**
     * How long a process delays leaving so that others can read its entries. The slowest poller reads three times in
     * it.
     */
    static final Duration COURTESY = LONGEST_PAUSE.multipliedBy(3);

    private static final Logger log = LoggerFactory.getLogger(Applicant.class);
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(15);
    private static final Duration URGENT_PAUSE = Duration.ofMillis(50);
    private static final Duration SEATED_PAUSE = Lobby.LEASE.dividedBy(4);

    private record Refusal(CollectiveException reason, long dueAt) {}

    private final JoinSettings settings;
    private final Venue venue;
    private final Lobby lobby;
    private final Attendance attendance;
    private final Lookout lookout;
    private final CompletableFuture<Roster> outcome;
    private final Muster muster = new Muster();
    private final Witness witness = new Witness();
    private final Renewals<Ticket> rankRenewals = new Renewals<>(Ticket::token, Ticket::beat);
    private final Renewals<Outsider> outsiderRenewals = new Renewals<>(Outsider::key, Outsider::beat);
    private final Renewals<Unreadable> unreadableRenewals = new Renewals<>(Unreadable::key, Unreadable::hash);
    private Ticket ticket;
    private @Nullable Roster roster;
    private @Nullable Refusal refusal;
    private boolean settled;
    private boolean announcedAsSpare;

    /**
     * Prepares the first step.
     *
     * @param outcome the result of the join. This protocol, a running world and the timeout race to complete it
     */
    Applicant(
            JoinSettings settings,
            Venue venue,
            Lobby lobby,
            Ticket ticket,
            Attendance attendance,
            Lookout lookout,
            CompletableFuture<Roster> outcome) {
        this.settings = settings;
        this.venue = venue;
        this.lobby = lobby;
        this.ticket = ticket;
        this.attendance = attendance;
        this.lookout = lookout;
        this.outcome = outcome;
    }

    void step() throws InterruptedException {
        if (roster == null && outcome.state() == Future.State.SUCCESS) {
            sit(outcome.resultNow());
            settled = true; // A running world assigned the rank, so the store has no proposal to maintain.
        }
        ticket = ticket.renewed();
        lobby.post(ticket);
        if (roster != null) {
            Contents contents = lobby.read();
            lookout.saw(contents.tickets(), ticket, roster);
            settle(roster, contents);
        } else if (refusal == null) {
            apply(lobby.read());
        }
    }

    /**
     * Returns the time until the next step, which is short while processes come and go and grows while they only wait.
     */
    Duration pause() {
        if (roster != null && lookout.isUrgent()) {
            return URGENT_PAUSE;
        }
        if (settled) {
            return SEATED_PAUSE;
        }
        long millis = NANOSECONDS.toMillis(muster.nanosSinceCalled()) / 16;
        return Duration.ofMillis(Math.clamp(millis, SHORTEST_PAUSE.toMillis(), LONGEST_PAUSE.toMillis()));
    }

    /** Returns the reason why this process cannot join, once it is due to leave. */
    Optional<CollectiveException> refusal() {
        return Optional.ofNullable(refusal)
                .filter(due -> System.nanoTime() - due.dueAt() >= 0)
                .map(Refusal::reason);
    }

    /** Returns whether leaving now could keep another process from learning its rank. */
    boolean isNeeded() {
        return roster != null && !settled;
    }

    private void apply(Contents contents) throws InterruptedException {
        List<Ticket> answered = muster.answered(contents.tickets());
        List<Ticket> seated = contents.seated();
        List<Ticket> mayRun = witness.saw(seated);
        List<Ticket> livingRanks = rankRenewals.living(seated);
        List<Outsider> livingOutsiders = outsiderRenewals.living(contents.outsiders());
        List<Unreadable> livingUnreadable = unreadableRenewals.living(contents.unreadable());
        ticket = ticket.heldBack(!mayRun.isEmpty());
        attendance.saw(contents, answered, mayRun, livingOutsiders);

        Roster offer = new Roster(rankIn(contents.roster()), contents.roster());
        if (offer.rank() >= 0 && mayRun.stream().allMatch(rank -> rank.world() == offer.fingerprint())) {
            if (outcome.complete(offer)) {
                sit(offer);
            }
        } else if (!mayRun.isEmpty()) {
            standBy(livingRanks);
        } else if (contents.outsiders().stream().anyMatch(Outsider::isSeated)) {
            livingOutsiders.stream()
                    .filter(Outsider::isSeated)
                    .findFirst()
                    .ifPresent(rank -> refuse(Admission.otherSecret(settings, rank), Duration.ZERO));
        } else if (offer.members().isEmpty() && contents.tickets().stream().noneMatch(Ticket::isHeldBack)) {
            found(new Lineup(ticket.size(), answered), livingUnreadable);
        }
    }

    private void standBy(List<Ticket> livingRanks) {
        livingRanks.stream()
                .flatMap(rank -> Admission.mismatch(settings.name(), ticket, rank).stream())
                .findFirst()
                .ifPresent(reason -> refuse(reason, Duration.ZERO));
        if (refusal == null && !livingRanks.isEmpty() && !announcedAsSpare) {
            announcedAsSpare = true;
            log.info("The world '{}' runs without this process, which waits as a spare", settings.name());
        }
    }

    /**
     * Proposes a membership if enough processes are alive. After a conflict this process lingers, so that the others
     * see the conflict too and do not wait for their timeouts.
     */
    private void found(Lineup lineup, List<Unreadable> livingUnreadable) throws InterruptedException {
        lineup.conflict()
                .or(() -> livingUnreadable.stream().findFirst().map(Applicant::otherRelease))
                .ifPresent(reason -> refuse(reason, COURTESY));
        if (refusal == null && lineup.isFull()) {
            List<String> blindSpots = venue.blindSpots();
            attendance.cannotSee(blindSpots);
            if (blindSpots.isEmpty()) {
                lobby.propose(lineup.members());
            }
        }
    }

    private void refuse(CollectiveException reason, Duration after) {
        refusal = new Refusal(reason, System.nanoTime() + after.toNanos());
    }

    private void sit(Roster given) {
        roster = given;
        ticket = ticket.seatedIn(given.fingerprint());
    }

    private void settle(Roster seated, Contents contents) {
        if (settled) {
            return;
        }
        List<UUID> waiting = contents.tickets().stream()
                .filter(Ticket::isWaiting)
                .map(Ticket::token)
                .toList();
        if (seated.members().stream().map(MemberRecord::token).noneMatch(waiting::contains)) {
            lobby.clearRoster();
            settled = true;
        } else if (contents.roster().isEmpty()) {
            lobby.propose(seated.members());
        }
    }

    private int rankIn(List<MemberRecord> members) {
        return members.stream().map(MemberRecord::token).toList().indexOf(ticket.token());
    }

    private static CollectiveException otherRelease(Unreadable entry) {
        return new JoinFailure(
                        entry.cause().getMessage() + ".",
                        "Run releases that have a wire version in common, as the same release always has.")
                .toException(List.of(), entry.cause());
    }
}
