package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.net.Tls;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.transport.LivenessPort;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Remembers every rank that a waiting process has seen, until a probe of its liveness port proves that it is dead.
 *
 * <p>Registrations also vanish when Hazelcast is split or loses entries. A process that took this for the end of a
 * world would form a second world beside it.
 *
 * <p>Its memory is bounded. Once it has had to forget a rank that may be alive, no proof can be complete, so it reports that rank for good.
 */
final class SplitBrainGuard {
    private static final Duration PROBE_INTERVAL = Duration.ofMillis(500);

    /** All ranks of a world can vanish at once, and so can the world before it while their probes run. */
    private static final int ABSENT_WORLDS = 2;

    private static final int FURTHER_ABSENT_RANKS = 10;

    private record DeathProbe(CompletableFuture<Boolean> provesGone, long startedAt) {}

    /** The rank that was seen longest ago comes first. */
    private final SequencedMap<UUID, Registration> ranks = new LinkedHashMap<>();

    private final Map<UUID, DeathProbe> probes = new HashMap<>();
    private final Ticker ticker;
    private final @Nullable Tls tls;
    private @Nullable Registration firstForgotten;

    SplitBrainGuard(JoinSettings settings) {
        ticker = settings.ticker();
        tls = settings.tls();
    }

    /** Takes the ranks' registrations from one poll, and returns all ranks that may still run. It does not block. */
    List<Registration> update(List<Registration> assigned) {
        for (Registration rank : assigned) {
            ranks.putLast(rank.incarnationId(), rank);
            probes.remove(rank.incarnationId());
        }
        List<UUID> present = assigned.stream().map(Registration::incarnationId).toList();
        ranks.values().removeIf(rank -> !present.contains(rank.incarnationId()) && isGone(rank, assigned.isEmpty()));
        forgetOldest(present.size());
        probes.keySet().retainAll(ranks.keySet());
        return Stream.concat(Stream.ofNullable(firstForgotten), ranks.values().stream())
                .toList();
    }

    private void forgetOldest(int present) {
        long worldSize =
                ranks.values().stream().mapToLong(Registration::size).max().orElse(0);
        while (ranks.size() - present > ABSENT_WORLDS * worldSize + FURTHER_ABSENT_RANKS) {
            Registration oldest = ranks.pollFirstEntry().getValue();
            firstForgotten = requireNonNullElse(firstForgotten, oldest);
        }
    }

    /**
     * Returns whether a probe has proved the rank dead, and starts a probe if one is due. While other ranks of its
     * world are still registered the answer changes nothing, so the caller then asks for no retry.
     */
    private boolean isGone(Registration rank, boolean retry) {
        DeathProbe probe = probes.get(rank.incarnationId());
        if (probe != null
                && probe.provesGone().state() == Future.State.SUCCESS
                && probe.provesGone().resultNow()) {
            return true;
        }
        long now = ticker.nanos();
        if (probe == null
                || (retry && probe.provesGone().isDone() && now - probe.startedAt() > PROBE_INTERVAL.toNanos())) {
            probes.put(
                    rank.incarnationId(),
                    new DeathProbe(
                            CompletableFuture.supplyAsync(
                                    () -> LivenessPort.probe(rank.member(), tls) == LivenessPort.Liveness.GONE,
                                    LibraryThreads::execute),
                            now));
        }
        return false;
    }
}
