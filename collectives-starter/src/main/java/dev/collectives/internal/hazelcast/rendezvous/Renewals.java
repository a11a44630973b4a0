package dev.collectives.internal.hazelcast.rendezvous;

import java.time.Duration;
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
final class Renewals<T> {
    /** Is long enough for a waiting process to miss one renewal. */
    private static final Duration MEMORY =
            Applicant.LONGEST_PAUSE.multipliedBy(5).dividedBy(2);

    private record Renewal(long beat, long livesUntil) {}

    private final Function<T, Object> owner;
    private final ToLongFunction<T> beat;
    private Map<Object, Renewal> renewals = Map.of();

    Renewals(Function<T, Object> owner, ToLongFunction<T> beat) {
        this.owner = owner;
        this.beat = beat;
    }

    /** Takes all entries of one poll, and returns those whose sequence number changed within the window. */
    List<T> living(List<T> entries) {
        long now = System.nanoTime();
        Map<Object, Renewal> taken = new HashMap<>();
        List<T> living = new ArrayList<>();
        for (T entry : entries) {
            Renewal renewal = renewals.get(owner.apply(entry));
            long current = beat.applyAsLong(entry);
            if (renewal == null || renewal.beat() != current) {
                renewal = new Renewal(current, renewal == null ? now : now + MEMORY.toNanos());
            }
            taken.put(owner.apply(entry), renewal);
            if (renewal.livesUntil() - now > 0) {
                living.add(entry);
            }
        }
        renewals = taken;
        return living;
    }
}
