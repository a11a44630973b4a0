package dev.collectives.internal.engine.fault;

import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.RankChannels;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.wire.ConsensusMessage;
import java.util.List;
import java.util.stream.IntStream;

/** The {@link MembershipView} of a real group, from what the transport and the {@link Watchdog} know. */
record GroupMembershipView(Transport transport, GroupMembers members, RankChannels channels, Watchdog watchdog)
        implements MembershipView {
    @Override
    public int size() {
        return members.size();
    }

    @Override
    public int self() {
        return members.rank();
    }

    @Override
    public boolean isAbsent(int rank) {
        return watchdog.hasLeft(rank) || isGone(rank);
    }

    @Override
    public IntStream voters() {
        long firstSeparation = lost().stream()
                .mapToLong(rank -> peer(rank).separatedAt())
                .min()
                .orElse(Long.MAX_VALUE);
        return IntStream.range(0, size())
                .filter(rank ->
                        !watchdog.hasLeft(rank) && !(isGone(rank) && peer(rank).isKnownDead(firstSeparation)));
    }

    boolean hasLostRankThatMayRun() {
        return members.others()
                .anyMatch(rank ->
                        isGone(rank) && !watchdog.hasLeft(rank) && !peer(rank).hasStopped());
    }

    @Override
    public List<Integer> lost() {
        return members.others().filter(this::isGone).boxed().toList();
    }

    @Override
    public void evict(int rank, int reporter) {
        peer(rank).disconnect(members.describe(reporter) + " cannot reach it");
    }

    @Override
    public void send(int rank, ConsensusMessage message) {
        channels.send(rank, message);
    }

    private boolean isGone(int rank) {
        return transport.isGone(members.peerId(rank));
    }

    private Peer peer(int rank) {
        return transport.peer(members.peerId(rank));
    }
}
