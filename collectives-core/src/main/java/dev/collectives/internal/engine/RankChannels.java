package dev.collectives.internal.engine;

import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.transport.InboundChannel;
import dev.collectives.internal.transport.OutboundChannel;
import dev.collectives.internal.wire.ControlMessage;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds this group's send and receive channels by rank, where {@link GroupChannels} needs a peer id. */
public final class RankChannels {
    private final GroupChannels groupChannels;
    private final GroupMembers members;
    private final @Nullable OutboundChannel[] outbound;
    private final @Nullable InboundChannel[] inbound;

    RankChannels(GroupChannels groupChannels, GroupMembers members) {
        this.groupChannels = groupChannels;
        this.members = members;
        outbound = new OutboundChannel[members.size()];
        inbound = new InboundChannel[members.size()];
    }

    public GroupChannels groupChannels() {
        return groupChannels;
    }

    public OutboundChannel to(int rank) {
        OutboundChannel channel = outbound[rank];
        if (channel == null) {
            channel = to(rank, GroupChannels.TrafficClass.COLLECTIVES);
            outbound[rank] = channel;
        }
        return channel;
    }

    public InboundChannel from(int rank) {
        InboundChannel channel = inbound[rank];
        if (channel == null) {
            channel = from(rank, GroupChannels.TrafficClass.COLLECTIVES);
            inbound[rank] = channel;
        }
        return channel;
    }

    public OutboundChannel to(int rank, GroupChannels.TrafficClass trafficClass) {
        return groupChannels.to(members.peerId(rank), members.contextId(rank), trafficClass);
    }

    public InboundChannel from(int rank, GroupChannels.TrafficClass trafficClass) {
        return groupChannels.from(members.peerId(rank), trafficClass);
    }

    public void send(int rank, ControlMessage message) {
        if (rank != members.rank()) {
            groupChannels.send(members.peerId(rank), members.contextId(rank), message);
        }
    }

    /** Has a rank's heartbeat monitored for a moment, because something waits for that rank. */
    public void monitor(int rank) {
        groupChannels.watch(members.peerId(rank));
    }

    /** Sends to the ranks that this one has channels with, which takes few new connections. */
    public void sendToConnected(ControlMessage message) {
        Arrays.stream(groupChannels.connectedPeers()).forEach(peerId -> send(members.rankOf(peerId), message));
    }
}
