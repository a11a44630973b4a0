package dev.collectives.internal.hazelcast.rendezvous;

import static dev.collectives.Polling.await;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.rendezvous.RendezvousStore.StoreContents;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Watches the processes that wait in a rendezvous store, so that a test knows when it may advance their clock. */
public final class StoreObserver {
    private static final Duration LIMIT = Duration.ofMinutes(1);

    /**
     * A poll writes and then reads, so a read is known to be over only at the next write. It takes two renewals until
     * all have started a liveness round, one for all to renew in it, and two until all have seen that.
     */
    private static final int RENEWALS_TO_MEET = 5;

    private final RendezvousStore store;

    public StoreObserver(HazelcastInstance hazelcast, String worldName) {
        store = new RendezvousStore(hazelcast, new JoinSettings(worldName, 1, null, LIMIT));
    }

    /** Waits until exactly this many processes wait, and each of them has seen that the others are alive. */
    public void awaitWaiting(int processes) {
        await().atMost(LIMIT).until(() -> sequences().size() == processes);
        for (int renewal = 0; renewal < RENEWALS_TO_MEET; renewal++) {
            awaitRenewalAfter(() -> {});
        }
    }

    /** Runs the action, and waits until every process that waited before it has renewed or stopped waiting. */
    void awaitRenewalAfter(Runnable action) {
        Map<String, Long> before = sequences();
        action.run();
        await().atMost(LIMIT)
                .until(
                        this::sequences,
                        now -> before.keySet().stream()
                                .allMatch(key -> !before.get(key).equals(now.get(key))));
    }

    private Map<String, Long> sequences() {
        StoreContents contents = store.read();
        Map<String, Long> sequences = new HashMap<>();
        contents.registrations().stream()
                .filter(Registration::isWaiting)
                .forEach(entry -> sequences.put(entry.incarnationId().toString(), entry.sequence()));
        contents.unauthenticated().forEach(entry -> sequences.put(entry.key(), entry.sequence()));
        return sequences;
    }
}
