package dev.collectives.internal.hazelcast.rendezvous;

import dev.collectives.internal.bootstrap.Roster;
import dev.collectives.internal.bootstrap.Spare;
import dev.collectives.internal.wire.MemberRecord;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Caches the spares that a rank saw in its latest poll. The session's thread updates the list, and any thread may read
 * it.
 */
final class Lookout {
    private final Renewals<Ticket> renewals = new Renewals<>(Ticket::token, Ticket::beat);
    private volatile List<Spare> spares = List.of();
    private volatile boolean urgent;

    /**
     * Replaces the list after a poll.
     *
     * @param membership its members are not spares, even if their registrations still say that they wait
     */
    void saw(List<Ticket> tickets, Ticket self, Roster roster) {
        Set<UUID> placed = roster.members().stream().map(MemberRecord::token).collect(Collectors.toSet());
        spares = renewals.living(tickets).stream()
                .filter(ticket -> ticket.isWaiting() && !placed.contains(ticket.token()))
                .filter(ticket -> ticket.size() == self.size()
                        && ticket.member().agreed().equals(self.member().agreed()))
                .sorted(Comparator.comparing(Ticket::token))
                .map(ticket -> new Spare(ticket.member(), ticket.isPinned() ? ticket.pin() : null))
                .toList();
    }

    void leave() {
        spares = List.of();
    }

    List<Spare> spares() {
        return spares;
    }

    void setUrgent(boolean urgent) {
        this.urgent = urgent;
    }

    boolean isUrgent() {
        return urgent;
    }
}
