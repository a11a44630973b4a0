package dev.collectives.internal.hazelcast.rendezvous;

import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Finds the entries that were renewed recently. Unlike a {@link LivenessRound}, it does not restart when other entries
 * come or go.
 */
final class LeaseTracker<T> {
    private record Renewal(long sequence, long expiresAt) {}

    private final Ticker ticker;
    private final Function<T, Object> owner;
    private final ToLongFunction<T> sequence;
    private Map<Object, Renewal> renewals = Map.of();

    LeaseTracker(Ticker ticker, Function<T, Object> owner, ToLongFunction<T> sequence) {
        this.ticker = ticker;
        this.owner = owner;
        this.sequence = sequence;
    }

    /** Takes all entries of one poll, and returns those whose sequence number changed recently. */
    List<T> recentlyRenewed(List<T> entries) {
        long now = ticker.nanos();
        Map<Object, Renewal> updated = new HashMap<>();
        List<T> live = new ArrayList<>();
        for (T entry : entries) {
            Renewal renewal = renewals.get(owner.apply(entry));
            long current = sequence.applyAsLong(entry);
            if (renewal == null || renewal.sequence() != current) {
                renewal = new Renewal(current, renewal == null ? now : now + Timeouts.RENDEZVOUS_LIVENESS.toNanos());
            }
            updated.put(owner.apply(entry), renewal);
            if (renewal.expiresAt() - now > 0) {
                live.add(entry);
            }
        }
        renewals = updated;
        return live;
    }
}
