package dev.collectives.internal.cluster.hazelcast;

import dev.collectives.internal.cluster.Beacon;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * Remembers every rank that a waiting process has seen, until that rank is proved gone.
 *
 * <p>Tickets also vanish when Hazelcast is split or loses entries. Whoever took that for the end of a world would found a
 * second one beside it.
 */
final class Witness {
    private static final Duration BETWEEN_PROBES = Duration.ofMillis(500);

    private record Probe(CompletableFuture<Boolean> provesGone, long startedAt) {}

    private final Map<UUID, Ticket> ranks = new LinkedHashMap<>();
    private final Map<UUID, Probe> probes = new HashMap<>();

    /** Takes the seated tickets of one look, and returns all ranks that may still run. It does not block. */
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

    /** While others of its world are in sight the answer changes nothing, so it is asked only once. */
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
