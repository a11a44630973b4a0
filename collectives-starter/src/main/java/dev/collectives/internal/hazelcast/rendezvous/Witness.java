package dev.collectives.internal.hazelcast.rendezvous;

import dev.collectives.internal.transport.Beacon;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * Remembers every rank that a waiting process has seen, until a probe of its liveness port proves that it is dead.
 *
 * <p>Registrations also vanish when Hazelcast is split or loses entries. A process that took this for the end of a
 * world would form a second world beside it.
 */
final class Witness {
    private static final Duration BETWEEN_PROBES = Duration.ofMillis(500);

    private record Probe(CompletableFuture<Boolean> provesGone, long startedAt) {}

    private final Map<UUID, Ticket> ranks = new LinkedHashMap<>();
    private final Map<UUID, Probe> probes = new HashMap<>();

    /** Takes the ranks' registrations from one poll, and returns all ranks that may still run. It does not block. */
    List<Ticket> saw(List<Ticket> seated) {
        for (Ticket rank : seated) {
            ranks.put(rank.token(), rank);
            probes.remove(rank.token());
        }
        List<UUID> present = seated.stream().map(Ticket::token).toList();
        ranks.values().removeIf(rank -> !present.contains(rank.token()) && isGone(rank, seated.isEmpty()));
        probes.keySet().retainAll(ranks.keySet());
        return List.copyOf(ranks.values());
    }

    /**
     * Returns whether a probe has proved the rank dead, and starts a probe if one is due. While other ranks of its
     * world are still registered the answer changes nothing, so the caller then asks for no retry.
     */
    private boolean isGone(Ticket rank, boolean insist) {
        Probe probe = probes.get(rank.token());
        if (probe != null && probe.provesGone().getNow(false)) {
            return true;
        }
        long now = System.nanoTime();
        if (probe == null
                || (insist && probe.provesGone().isDone() && now - probe.startedAt() > BETWEEN_PROBES.toNanos())) {
            probes.put(
                    rank.token(),
                    new Probe(
                            CompletableFuture.supplyAsync(
                                    () -> Beacon.probe(rank.member()) == Beacon.Finding.GONE,
                                    Thread::startVirtualThread),
                            now));
        }
        return false;
    }
}
