package dev.collectives.internal.link.shm;

import dev.collectives.internal.link.TrafficCounters;

/**
 * What one end of a ring needs of the rank at the other.
 *
 * @param wake ends that rank's sleep
 */
public record RingPeer(int id, MappingTable mappings, TrafficCounters traffic, Runnable wake) {

    /** Returns the peer of a ring within one process, whose traffic is not counted. */
    public static RingPeer local(int id) {
        return new RingPeer(id, MappingTable.NONE, new TrafficCounters(), () -> {});
    }
}
