package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Finds the live processes among the registrations, since a dead process's registration stays until its lease expires.
 * A new round starts whenever a process comes or goes, and only those that renew during the round count as alive. No
 * clocks are compared between processes.
 */
final class Muster {
    private Map<UUID, Long> beatsWhenCalled = Map.of();
    private long calledAt = System.nanoTime();

    List<Ticket> answered(List<Ticket> tickets) {
        Map<UUID, Long> beats = tickets.stream().collect(toMap(Ticket::token, Ticket::beat));
        if (!beats.keySet().equals(beatsWhenCalled.keySet())) {
            beatsWhenCalled = beats;
            calledAt = System.nanoTime();
        }
        return tickets.stream()
                .filter(ticket -> !Long.valueOf(ticket.beat()).equals(beatsWhenCalled.get(ticket.token())))
                .toList();
    }

    long nanosSinceCalled() {
        return System.nanoTime() - calledAt;
    }
}
