package dev.collectives.internal.cluster.hazelcast;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.collectives.CollectiveException;
import dev.collectives.internal.cluster.Roster;
import dev.collectives.internal.cluster.hazelcast.Lobby.Contents;
import dev.collectives.internal.cluster.hazelcast.Lobby.Unreadable;
import dev.collectives.internal.wire.MemberRecord;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One process's part in forming a world. All play the same part, a step at a time:
 *
 * <ol>
 *   <li>Renew the ticket and read the lobby.
 *   <li>If enough processes answer the roll call, and no world of this name runs, propose a roster.
 *   <li>Take the seat that the winning roster offers, and say so on the ticket.
 *   <li>Keep the roster posted until all have their seats, and then clear it. From there on the tickets alone show that
 *       the world runs, and the name is free again when the last one is gone.
 * </ol>
 *
 * Each step posts again whatever is missing, so entries may be lost when a member dies or two clusters merge.
 */
final class Applicant {
    static final Duration LONGEST_PAUSE = Duration.ofMillis(500);

    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(15);
    private static final Duration SEATED_PAUSE = Lobby.LEASE.dividedBy(4);

    private final Lobby lobby;
    private final Attendance attendance;
    private final RollCall rollCall = new RollCall();
    private Map<String, Unreadable> unreadable = Map.of();
    private Ticket ticket;
    private @Nullable Roster roster;
    private @Nullable CollectiveException refusal;
    private boolean settled;

    Applicant(Lobby lobby, Ticket ticket, Attendance attendance) {
        this.lobby = lobby;
        this.ticket = ticket;
        this.attendance = attendance;
    }

    void step() {
        ticket = ticket.renewed();
        lobby.post(ticket);
        if (roster != null) {
            settle(roster);
        } else if (refusal == null) {
            apply(lobby.read());
        }
    }

    /** Short while processes come and go, and longer once they only wait. */
    Duration pause() {
        if (settled) {
            return SEATED_PAUSE;
        }
        long millis = NANOSECONDS.toMillis(rollCall.nanosSinceCalled()) / 16;
        return Duration.ofMillis(Math.clamp(millis, SHORTEST_PAUSE.toMillis(), LONGEST_PAUSE.toMillis()));
    }

    Optional<Roster> roster() {
        return Optional.ofNullable(roster);
    }

    Optional<CollectiveException> refusal() {
        return Optional.ofNullable(refusal);
    }

    /** Whether leaving now could keep another rank from its seat. */
    boolean isNeeded() {
        return roster != null && !settled;
    }

    private void apply(Contents contents) {
        List<Ticket> answered = rollCall.answered(contents.tickets());
        attendance.saw(contents.tickets(), answered);
        Roster offer = new Roster(rankIn(contents.roster()), contents.roster());
        if (contents.tickets().stream().anyMatch(other -> !other.isWaiting() && other.world() != offer.fingerprint())) {
            return;
        }
        if (offer.rank() >= 0) {
            roster = offer;
            ticket = ticket.seatedIn(offer.fingerprint());
        } else if (offer.members().isEmpty()) {
            Lineup lineup = new Lineup(ticket.size(), answered);
            refusal = lineup.conflict()
                    .or(() -> livingStranger(contents.unreadable()))
                    .orElse(null);
            if (refusal == null && lineup.isFull()) {
                lobby.propose(lineup.members());
            }
        }
    }

    private void settle(Roster seated) {
        if (settled) {
            return;
        }
        Contents contents = lobby.read();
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

    /** An entry that cannot be read matters only if it changes: otherwise its owner is dead, and it will lapse. */
    private Optional<CollectiveException> livingStranger(Map<String, Unreadable> now) {
        Map<String, Unreadable> before = unreadable;
        unreadable = now;
        for (Map.Entry<String, Unreadable> entry : now.entrySet()) {
            Unreadable earlier = before.get(entry.getKey());
            if (earlier != null
                    && !Arrays.equals(earlier.bytes(), entry.getValue().bytes())) {
                return Optional.of(new JoinFailure(
                                earlier.cause().getMessage() + ".",
                                "Run the same release of the library on every rank.")
                        .toException(List.of(), earlier.cause()));
            }
        }
        return Optional.empty();
    }
}
