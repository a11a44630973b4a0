package dev.collectives.internal.cluster.hazelcast;

import static java.util.stream.Collectors.joining;

import dev.collectives.CollectiveTimeoutException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a waiting process has seen, kept to explain a timeout. The thread that waits is not the one that looks. */
final class Attendance {
    private static final String LONGER = "or raise collectives.cluster.join-timeout.";

    private final JoinSettings settings;

    /** Includes those that have left: ranks that started together also give up together. */
    private final Map<UUID, Ticket> came = new HashMap<>();

    private final Ticket self;

    /** Null from the first look until its answer. */
    private @Nullable List<Ticket> present;

    private @Nullable RuntimeException trouble;

    Attendance(JoinSettings settings, Ticket self) {
        this.settings = settings;
        this.self = self;
        present = List.of(self);
    }

    synchronized void beginLooking() {
        present = null;
    }

    synchronized void saw(List<Ticket> tickets, List<Ticket> answered) {
        present = tickets;
        trouble = null;
        answered.forEach(ticket -> came.put(ticket.token(), ticket));
        tickets.stream().filter(ticket -> !ticket.isWaiting()).forEach(ticket -> came.remove(ticket.token()));
    }

    synchronized void couldNotLook(RuntimeException cause) {
        trouble = cause;
    }

    /** @param searched a sentence on where the others were looked for */
    synchronized CollectiveTimeoutException timeout(String searched) {
        came.put(self.token(), self);
        if (present == null || trouble != null) {
            return unanswered();
        }
        List<Ticket> seated =
                present.stream().filter(ticket -> !ticket.isWaiting()).toList();
        return seated.isEmpty() ? incomplete(present, searched) : full(seated);
    }

    private CollectiveTimeoutException unanswered() {
        return new JoinFailure(
                        "Hazelcast did not answer within %s%s."
                                .formatted(limit(), trouble == null ? "" : " (" + trouble + ")"),
                        "Check that the Hazelcast cluster is up and can be reached, " + LONGER)
                .toTimeout(new Lineup(settings.size(), came.values()).missing());
    }

    private CollectiveTimeoutException full(List<Ticket> seated) {
        return new JoinFailure(
                        "The world '%s' is full: it runs with %d ranks (%s), and did not end within %s."
                                .formatted(
                                        settings.name(), seated.getFirst().size(), Lineup.processes(seated), limit()),
                        ("Start exactly collectives.cluster.size processes (%d here, and the same everywhere), or give"
                                        + " each job its own collectives.cluster.name.")
                                .formatted(settings.size()))
                .toTimeout(List.of());
    }

    private CollectiveTimeoutException incomplete(List<Ticket> present, String searched) {
        List<UUID> tokens = present.stream().map(Ticket::token).toList();
        Lineup lineup = new Lineup(settings.size(), came.values());
        if (lineup.isFull()) { // Enough came, but never at the same time.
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
        return BigDecimal.valueOf(settings.timeout().toMillis(), 3)
                        .stripTrailingZeros()
                        .toPlainString() + " s";
    }
}
