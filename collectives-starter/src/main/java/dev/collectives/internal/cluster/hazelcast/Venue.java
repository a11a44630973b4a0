package dev.collectives.internal.cluster.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import java.util.List;

/** The Hazelcast in which ranks meet. The defaults suit the application's own, which is left as it is found. */
interface Venue {

    /** May take long. An interrupt ends it. */
    HazelcastInstance open() throws InterruptedException;

    /** A sentence for someone who wonders why a rank was not found. */
    default String describeSearch() {
        return "They meet in the application's own Hazelcast cluster.";
    }

    /** Where a world of this name could be running unseen, so that no other may be founded. It may block for a second. */
    default List<String> blindSpots() throws InterruptedException {
        return List.of();
    }

    /** Whether the application has ended, and only this venue's threads keep the JVM from exiting. */
    default boolean outlivesApplication() {
        return false;
    }

    /** May be repeated, from any thread. */
    default void close() {}
}
