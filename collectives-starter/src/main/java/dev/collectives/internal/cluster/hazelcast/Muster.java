package dev.collectives.internal.cluster.hazelcast;

import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Tells the living from the dead, whose tickets stay until their leases end. Whenever a process comes or goes the roll
 * is called anew, and only those count that renew their tickets afterwards. No clocks are compared.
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
