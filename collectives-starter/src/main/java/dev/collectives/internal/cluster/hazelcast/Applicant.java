package dev.collectives.internal.cluster.hazelcast;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.collectives.CollectiveException;
import dev.collectives.internal.cluster.Roster;
import dev.collectives.internal.cluster.hazelcast.Lobby.Contents;
import dev.collectives.internal.cluster.hazelcast.Lobby.Unreadable;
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
 * One process's part in forming a world. All play the same part, a step at a time:
 *
 * <ol>
 *   <li>Renew the ticket and read the lobby.
 *   <li>If a world of this name runs, or may still run, wait as a spare until it offers a seat or is proved gone.
 *   <li>If enough processes answer the roll call, propose a roster.
 *   <li>Take the seat that the winning roster offers, and say so on the ticket.
 *   <li>Keep the roster posted until all have their seats, and then clear it. From there on the tickets alone show that
 *       the world runs, and its ranks look out for spares.
 * </ol>
 *
 * Each step posts again whatever is missing, so entries may be lost when a member dies or two clusters merge.
 */
final class Applicant {
    static final Duration LONGEST_PAUSE = Duration.ofMillis(500);

    /** How long a process stays for the sake of others: enough for one that pauses longest to look three times. */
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

    /** @param outcome of the join. Whoever completes it first decides: the lobby, a running world or the timeout. */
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
            settled = true; // A running world gave the seat, so there is no roster in the lobby to look after.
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

    /** Short while processes come and go, and longer once they only wait. */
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

    /** Present once it is time to leave. */
    Optional<CollectiveException> refusal() {
        return Optional.ofNullable(refusal)
                .filter(due -> System.nanoTime() - due.dueAt() >= 0)
                .map(Refusal::reason);
    }

    /** Whether leaving now could keep another rank from its seat. */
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

    /** A refused process stays so that the others see the conflict too, and do not wait for their timeouts. */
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
