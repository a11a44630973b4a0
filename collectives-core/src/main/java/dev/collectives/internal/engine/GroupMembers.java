package dev.collectives.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.plan.GroupShape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The processes of a group, by rank. */
public final class GroupMembers {
    private final String name;
    private final List<Member> members;
    private final Map<Integer, Integer> ranks = new HashMap<>();
    private final int rank;
    private final GroupShape shape;

    /**
     * One rank's process.
     *
     * @param peerId this process's id for that process
     * @param contextId that process's id for the group
     */
    public record Member(MemberRecord process, int peerId, int contextId) {}

    public GroupMembers(String name, List<Member> members) {
        this.name = name;
        this.members = List.copyOf(members);
        for (int member = 0; member < members.size(); member++) {
            ranks.put(members.get(member).peerId, member);
        }
        rank = requireNonNull(ranks.get(Transport.SELF));
        Map<String, Integer> hosts = new HashMap<>();
        shape = GroupShape.onHosts(members.stream()
                .mapToInt(member ->
                        hosts.computeIfAbsent(member.process.placement().host(), _ -> hosts.size()))
                .toArray());
    }

    /** Returns the group of some of these ranks, in the order given. */
    public GroupMembers subgroup(String name, int[] ranks, int[] contextIds) {
        return new GroupMembers(
                name,
                IntStream.range(0, ranks.length)
                        .mapToObj(i -> new Member(process(ranks[i]), peerId(ranks[i]), contextIds[i]))
                        .toList());
    }

    public String name() {
        return name;
    }

    public int rank() {
        return rank;
    }

    public int size() {
        return members.size();
    }

    public GroupShape shape() {
        return shape;
    }

    public MemberRecord process(int member) {
        return members.get(member).process;
    }

    public List<MemberRecord> processes() {
        return members.stream().map(Member::process).toList();
    }

    public List<UUID> incarnationIds() {
        return members.stream().map(member -> member.process.incarnationId()).toList();
    }

    public int peerId(int member) {
        return members.get(member).peerId;
    }

    public int contextId(int member) {
        return members.get(member).contextId;
    }

    /** Returns the rank of a peer, or -1 if it is not a member. */
    public int rankOf(int peerId) {
        return ranks.getOrDefault(peerId, -1);
    }

    public IntStream others() {
        return IntStream.range(0, size()).filter(member -> member != rank);
    }

    /** Returns text such as {@code rank 2 on node7}. */
    public String describe(int member) {
        return "rank " + member + " on " + process(member).placement().hostName();
    }

    public String describe(List<Integer> someRanks) {
        String first = someRanks.stream().limit(8).map(this::describe).collect(Collectors.joining(", "));
        return someRanks.size() > 8 ? first + " and " + (someRanks.size() - 8) + " more" : first;
    }
}
