package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.stream.Collectors.joining;

import dev.collectives.CollectiveTimeoutException;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.rendezvous.Lobby.Contents;
import dev.collectives.internal.time.DurationText;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Records what a joining process has seen, to time its wait and to explain a timeout. The session's thread writes it,
 * and the thread in {@code join} reads it.
 */
final class Attendance {
    private static final String LONGER = "or raise collectives.cluster.join-timeout.";
    private static final int MOST_OUTSIDERS_NAMED = 8;

    private final JoinSettings settings;

    /** Includes processes that have left since, because ranks that started together also time out together. */
    private final Map<UUID, Ticket> came = new HashMap<>();

    private final Ticket self;
    private final Set<String> outsiders = new LinkedHashSet<>();
    private List<Ticket> mayRun = List.of();
    private List<String> blindSpots = List.of();
    private long waitingSince = System.nanoTime();

    /** Is null from the start of the first poll until that poll returns. */
    private @Nullable Contents present;

    private @Nullable RuntimeException trouble;

    Attendance(JoinSettings settings, Ticket self) {
        this.settings = settings;
        this.self = self;
        present = Contents.of(self);
    }

    synchronized void beginLooking() {
        present = null;
    }

    /**
     * Records the result of one poll.
     *
     * @param possiblyRunning every rank that this process has seen and that is not proved dead
     */
    synchronized void saw(
            Contents contents, List<Ticket> answered, List<Ticket> mayRun, List<Outsider> livingOutsiders) {
        present = contents;
        this.mayRun = mayRun;
        trouble = null;
        if (contents.seated().isEmpty()) {
            answered.forEach(ticket -> came.put(ticket.token(), ticket));
        } else {
            came.clear();
            // The world counts as running until the next poll. Otherwise a timeout shorter than the poll interval would
            // end a spare.
            waitingSince = System.nanoTime() + Applicant.LONGEST_PAUSE.toNanos();
        }
        for (Outsider outsider : livingOutsiders) {
            if (outsiders.size() < MOST_OUTSIDERS_NAMED) {
                outsiders.add(outsider.process());
            }
        }
    }

    /** Returns the rest of the join timeout, which counts from the start or from when a running world was last seen. */
    synchronized Duration timeLeft() {
        return settings.timeout().minusNanos(System.nanoTime() - waitingSince);
    }

    synchronized void cannotSee(List<String> addresses) {
        blindSpots = addresses;
    }

    synchronized void couldNotLook(RuntimeException cause) {
        trouble = cause;
    }

    /**
     * Returns the exception that explains why the join timed out.
     *
     * @param searched a sentence that says where the other processes were looked for
     */
    synchronized CollectiveTimeoutException timeout(String searched) {
        came.put(self.token(), self);
        // A poll that finds running ranks restarts the timeout. If the latest poll found some, later polls have hung.
        if (present == null || trouble != null || !present.seated().isEmpty()) {
            return unanswered();
        }
        if (!mayRun.isEmpty()) {
            return unproved("These ranks left the lobby, but are not proved gone: " + Lineup.processes(mayRun));
        }
        List<Ticket> heldBack = present.tickets().stream()
                .filter(ticket -> ticket.isHeldBack() && !ticket.token().equals(self.token()))
                .toList();
        if (!heldBack.isEmpty()) {
            return unproved(
                    "These processes have seen ranks of it that are not proved gone: " + Lineup.processes(heldBack));
        }
        if (!blindSpots.isEmpty()) {
            return unproved("These addresses in collectives.cluster.members neither join nor refuse a connection: "
                    + String.join(", ", blindSpots));
        }
        return incomplete(present.tickets(), searched + ignored(present));
    }

    private CollectiveTimeoutException unanswered() {
        return new JoinFailure(
                        "Hazelcast did not answer within %s%s."
                                .formatted(limit(), trouble == null ? "" : " (" + trouble + ")"),
                        "Check that the Hazelcast cluster is up and can be reached, " + LONGER)
                .toTimeout(new Lineup(settings.size(), came.values()).missing());
    }

    private CollectiveTimeoutException unproved(String evidence) {
        return new JoinFailure(
                        "The world '%s' may still run beyond a network partition, so no new one was formed within %s. %s."
                                .formatted(settings.name(), limit(), evidence),
                        "Restore the network. If that world has ended, take hosts that are off out of collectives.cluster.members,"
                                + " and start the waiting processes again.")
                .toTimeout(List.of());
    }

    private String ignored(Contents contents) {
        String notes = "";
        if (!outsiders.isEmpty()) {
            notes += " Not counted, because their collectives.cluster.secret differs from this process's: %s."
                    .formatted(String.join(", ", outsiders));
        }
        if (contents.oversized() > 0) {
            notes += " Entries not read, because they exceed collectives.limits.record-size: %d."
                    .formatted(contents.oversized());
        }
        return notes;
    }

    private CollectiveTimeoutException incomplete(List<Ticket> present, String searched) {
        List<UUID> tokens = present.stream().map(Ticket::token).toList();
        Lineup lineup = new Lineup(settings.size(), came.values());
        if (lineup.isFull()) { // Enough processes came, but never at the same time.
            lineup = new Lineup(settings.size(), present);
        }
        List<Integer> missing = lineup.missing();
        String who = lineup.tickets().stream()
                .map(ticket -> ticket.process()
                        + (ticket.isPinned() ? " as rank " + ticket.pin() : "")
                        + (tokens.contains(ticket.token()) ? "" : " (since gone)"))
                .collect(joining(", "));
        String ranks = missing.stream().map(String::valueOf).collect(joining(", "));
        return new JoinFailure(
                        "Only %d of %d ranks of '%s' came within %s: %s. %s %s"
                                .formatted(
                                        lineup.tickets().size(),
                                        settings.size(),
                                        settings.name(),
                                        limit(),
                                        who,
                                        switch (missing.size()) {
                                            case 0 -> "One of them stopped answering.";
                                            case 1 -> "Missing: rank " + ranks + ".";
                                            default -> "Missing: ranks " + ranks + ".";
                                        },
                                        searched),
                        "Start the missing processes with the same collectives.cluster settings, " + LONGER)
                .toTimeout(missing);
    }

    private String limit() {
        return DurationText.of(settings.timeout().toNanos());
    }
}
