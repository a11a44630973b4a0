package dev.collectives.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.cluster.Roster;
import dev.collectives.plan.GroupShape;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Who is in a group. Ranks are the group's unless they are called world ranks. */
public final class Members {
    private final String name;
    private final Roster roster;
    private final int[] worldRanks;
    private final int[] ports;
    private final Map<Integer, Integer> ranks = new HashMap<>();
    private final int rank;
    private final GroupShape shape;

    /** {@code ports} holds each member's own number for the group. */
    public Members(String name, Roster roster, int[] worldRanks, int[] ports) {
        this.name = name;
        this.roster = roster;
        this.worldRanks = worldRanks;
        this.ports = ports;
        for (int member = 0; member < worldRanks.length; member++) {
            ranks.put(worldRanks[member], member);
        }
        rank = requireNonNull(ranks.get(roster.rank()));
        Map<String, Integer> hosts = new HashMap<>();
        shape = GroupShape.onHosts(Arrays.stream(worldRanks)
                .map(member -> hosts.computeIfAbsent(
                        roster.members().get(member).placement().host(), _ -> hosts.size()))
                .toArray());
    }

    /** Some of these ranks, in the order given. */
    public Members subgroup(String name, int[] members, int[] ports) {
        return new Members(
                name, roster, Arrays.stream(members).map(this::worldRank).toArray(), ports);
    }

    public String name() {
        return name;
    }

    public int rank() {
        return rank;
    }

    public int size() {
        return worldRanks.length;
    }

    public GroupShape shape() {
        return shape;
    }

    int worldRank(int member) {
        return worldRanks[member];
    }

    int port(int member) {
        return ports[member];
    }

    /** -1 for one that is no member. */
    int rankOf(int worldRank) {
        return ranks.getOrDefault(worldRank, -1);
    }

    IntStream others() {
        return IntStream.range(0, size()).filter(member -> member != rank);
    }

    /** As in {@code rank 2 on node7}. */
    String describe(int member) {
        return "rank " + member + " on "
                + roster.members().get(worldRanks[member]).placement().hostName();
    }

    String describe(List<Integer> members) {
        String some = members.stream().limit(8).map(this::describe).collect(Collectors.joining(", "));
        return members.size() > 8 ? some + " and " + (members.size() - 8) + " more" : some;
    }
}
