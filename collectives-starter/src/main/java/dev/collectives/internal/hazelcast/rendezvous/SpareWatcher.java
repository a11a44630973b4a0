package dev.collectives.internal.hazelcast.rendezvous;

import dev.collectives.internal.bootstrap.Membership;
import dev.collectives.internal.bootstrap.Spare;
import dev.collectives.internal.time.Ticker;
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
final class SpareWatcher {
    private final LeaseTracker<Registration> leases;
    private volatile List<Spare> spares = List.of();
    private volatile boolean urgent;

    SpareWatcher(Ticker ticker) {
        leases = new LeaseTracker<>(ticker, Registration::incarnationId, Registration::sequence);
    }

    /**
     * Replaces the list after a poll.
     *
     * @param membership its members are not spares, even if their registrations still say that they wait
     */
    void update(List<Registration> registrations, Registration self, Membership membership) {
        Set<UUID> ranked =
                membership.members().stream().map(MemberRecord::incarnationId).collect(Collectors.toSet());
        spares = leases.recentlyRenewed(registrations).stream()
                .filter(registration -> registration.isWaiting() && !ranked.contains(registration.incarnationId()))
                .filter(registration -> registration.size() == self.size()
                        && registration.member().agreed().equals(self.member().agreed()))
                .sorted(Comparator.comparing(Registration::incarnationId))
                .map(registration -> new Spare(
                        registration.member(), registration.requestsRank() ? registration.requestedRank() : null))
                .toList();
    }

    void clear() {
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
