package dev.collectives.plan;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Says how many ranks a group has, and which of them share a host. */
public final class GroupShape {
    private final int[] hosts;
    private final int hostCount;

    private GroupShape(int[] hosts) {
        if (hosts.length == 0) {
            throw new IllegalArgumentException("A group needs at least one rank");
        }
        Map<Integer, Integer> numbers = new HashMap<>();
        this.hosts = Arrays.stream(hosts)
                .map(host -> numbers.computeIfAbsent(host, _ -> numbers.size()))
                .toArray();
        hostCount = numbers.size();
    }

    public static GroupShape onOneHost(int size) {
        return new GroupShape(new int[Math.max(0, size)]);
    }

    /**
     * Returns the shape with these hosts. Give one number for each rank, and equal numbers to ranks that share a host.
     */
    public static GroupShape onHosts(int... hosts) {
        return new GroupShape(hosts);
    }

    public int size() {
        return hosts.length;
    }

    public int hostCount() {
        return hostCount;
    }

    /** Returns a rank's host. Hosts are numbered from 0, in the order of their first ranks. */
    public int host(int rank) {
        return hosts[rank];
    }

    @Override
    public String toString() {
        return size() + " ranks on " + hostCount + (hostCount == 1 ? " host" : " hosts");
    }
}
