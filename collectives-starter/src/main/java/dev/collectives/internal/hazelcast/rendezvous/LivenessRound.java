package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.stream.Collectors.toMap;

import dev.collectives.internal.time.Ticker;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Finds the live processes among the registrations, since a dead process's registration stays until its lease expires.
 * A new round starts whenever a process comes or goes, and only those that renew during the round count as alive. No
 * clocks are compared between processes.
 */
final class LivenessRound {
    private final Ticker ticker;
    private Map<UUID, Long> sequencesAtStart = Map.of();
    private long startedAt;

    LivenessRound(Ticker ticker) {
        this.ticker = ticker;
        startedAt = ticker.nanos();
    }

    List<Registration> renewedThisRound(List<Registration> registrations) {
        Map<UUID, Long> sequences =
                registrations.stream().collect(toMap(Registration::incarnationId, Registration::sequence));
        if (!sequences.keySet().equals(sequencesAtStart.keySet())) {
            sequencesAtStart = sequences;
            startedAt = ticker.nanos();
        }
        return registrations.stream()
                .filter(registration -> !Long.valueOf(registration.sequence())
                        .equals(sequencesAtStart.get(registration.incarnationId())))
                .toList();
    }

    long nanosSinceStart() {
        return ticker.nanos() - startedAt;
    }
}
