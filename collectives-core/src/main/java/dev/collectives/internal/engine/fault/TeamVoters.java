package dev.collectives.internal.engine.fault;

import dev.collectives.internal.engine.Channels;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.wire.Deliberation;
import java.util.List;

/** The {@link MembershipView} of a real group, from what the transport and the {@link Watchdog} know. */
record TeamVoters(Transport transport, Members members, Channels channels, Supervisor supervisor) implements Voters {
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
        return supervisor.hasLeft(rank) || isGone(rank);
    }

    @Override
    public boolean isExcused(int rank) {
        return supervisor.hasLeft(rank) || (isGone(rank) && peer(rank).isKnownDead());
    }

    @Override
    public List<Integer> lost() {
        return members.others().filter(this::isGone).boxed().toList();
    }

    @Override
    public void giveUp(int rank, int onTheWordOf) {
        peer(rank).disconnect(members.describe(onTheWordOf) + " cannot reach it");
    }

    @Override
    public void send(int rank, Deliberation message) {
        channels.tell(rank, message);
    }

    private boolean isGone(int rank) {
        return transport.isGone(members.peerId(rank));
    }

    private Peer peer(int rank) {
        return transport.peer(members.peerId(rank));
    }
}
