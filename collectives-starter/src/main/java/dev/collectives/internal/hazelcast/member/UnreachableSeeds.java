package dev.collectives.internal.hazelcast.member;

import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the seed addresses at which a world could be running that this member's store does not show. */
final class UnreachableSeeds {
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(1);

    private final SeedAddresses seeds;
    private final Ticker ticker;
    private final Map<InetSocketAddress, Long> foreignMembersSince = new HashMap<>();

    UnreachableSeeds(SeedAddresses seeds, Ticker ticker) {
        this.seeds = seeds;
        this.ticker = ticker;
    }

    /**
     * Returns the seeds that are silent, or that belong to another cluster which may still merge with this one. It
     * blocks for a second if a host is silent.
     */
    List<String> find(Set<InetSocketAddress> cluster) throws InterruptedException {
        // A host may resolve to an IPv4 and an IPv6 address, and a member can reach only those of its own family.
        List<InetSocketAddress> targets = seeds.addresses().stream()
                .filter(seed ->
                        seed.getAddress().getClass().equals(seeds.ownAddress().getClass()))
                .toList();
        Map<InetSocketAddress, MemberProbe.ProbeResult> results =
                MemberProbe.probe(targets, seeds.ownAddress(), _ -> PROBE_TIMEOUT);
        foreignMembersSince
                .keySet()
                .removeIf(seed -> cluster.contains(seed) || results.get(seed) != MemberProbe.ProbeResult.MEMBER);
        return results.entrySet().stream()
                .filter(seed -> switch (seed.getValue()) {
                    case SILENCE -> true;
                    case NO_MEMBER -> false;
                    case MEMBER -> !cluster.contains(seed.getKey()) && mayStillMerge(seed.getKey());
                })
                .map(seed -> seed.getKey().getHostString() + ":" + seed.getKey().getPort())
                .toList();
    }

    private boolean mayStillMerge(InetSocketAddress address) {
        long now = ticker.nanos();
        return now - foreignMembersSince.computeIfAbsent(address, _ -> now) < Timeouts.HAZELCAST_MERGE.toNanos();
    }
}
