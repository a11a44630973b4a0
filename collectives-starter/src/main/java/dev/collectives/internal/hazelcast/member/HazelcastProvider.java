package dev.collectives.internal.hazelcast.member;

import com.hazelcast.core.HazelcastInstance;
import java.util.List;

/**
 * Supplies the Hazelcast instance in which the ranks meet. The default methods suit an instance that the application
 * owns, and leave it unchanged.
 */
public interface HazelcastProvider {

    /** Returns the instance. This may block for long, and an interrupt ends it. */
    HazelcastInstance open() throws InterruptedException;

    /** Returns a sentence for a timeout's message that says where the other ranks were looked for. */
    default String describeSearch() {
        return "They meet in the application's own Hazelcast cluster.";
    }

    /**
     * Returns the addresses at which a world of this name could be running unseen. No new world may form while there is
     * one. This may block for a second.
     */
    default List<String> unreachableSeeds() throws InterruptedException {
        return List.of();
    }

    /** Returns whether the application has ended, and only this provider's threads keep the JVM from exiting. */
    default boolean outlivesApplication() {
        return false;
    }

    /** Returns whether {@link #open} starts a new instance each time, and so can replace one that has shut down. */
    default boolean canReopen() {
        return false;
    }

    /** Stops what {@link #open} started. Any thread may call it, more than once. */
    default void close() {}
}
