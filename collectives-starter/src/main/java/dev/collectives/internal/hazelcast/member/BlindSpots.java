package dev.collectives.internal.hazelcast.member;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the seed addresses at which a world could be running that this member's store does not show. */
final class BlindSpots {
    private static final Duration ANSWER = Duration.ofSeconds(1);

    /** A member that has not merged with this cluster within this time belongs to another job. */
    private static final Duration MERGE = Duration.ofSeconds(15);

    private final Neighbourhood neighbourhood;
    private final Map<InetSocketAddress, Long> strangersSince = new HashMap<>();

    BlindSpots(Neighbourhood neighbourhood) {
        this.neighbourhood = neighbourhood;
    }

    /**
     * Returns the seeds that are silent, or that belong to another cluster which may still merge with this one. It
     * blocks for a second if a host is silent.
     */
    List<String> beside(Set<InetSocketAddress> cluster) throws InterruptedException {
        // A host may resolve to an IPv4 and an IPv6 address, and a member can reach only those of its own family.
        List<InetSocketAddress> doors = neighbourhood.addresses().stream()
                .filter(door -> door.getAddress()
                        .getClass()
                        .equals(neighbourhood.ownAddress().getClass()))
                .toList();
        Map<InetSocketAddress, Knock.Response> responses = Knock.at(doors, neighbourhood.ownAddress(), _ -> ANSWER);
        strangersSince
                .keySet()
                .removeIf(door -> cluster.contains(door) || responses.get(door) != Knock.Response.MEMBER);
        return responses.entrySet().stream()
                .filter(door -> switch (door.getValue()) {
                    case SILENCE -> true;
                    case NO_MEMBER -> false;
                    case MEMBER -> !cluster.contains(door.getKey()) && mayStillMerge(door.getKey());
                })
                .map(door -> door.getKey().getHostString() + ":" + door.getKey().getPort())
                .toList();
    }

    private boolean mayStillMerge(InetSocketAddress stranger) {
        long now = System.nanoTime();
        return now - strangersSince.computeIfAbsent(stranger, _ -> now) < MERGE.toNanos();
    }
}
