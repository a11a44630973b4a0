package dev.collectives.internal.engine;

import dev.collectives.internal.engine.fault.ConsensusDriver;
import dev.collectives.internal.engine.fault.Watchdog;
import dev.collectives.internal.engine.p2p.MatchingEngine;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.wire.ConsensusMessage;
import dev.collectives.internal.wire.ControlMessage;

/**
 * Passes the transport's events for one group to the parts of its state that they concern.
 *
 * @param activate lets any thread advance the group, which it needs once it has halted
 */
record GroupListener(
        GroupMembers members,
        Watchdog watchdog,
        ConsensusDriver consensus,
        MatchingEngine matching,
        HandlerSlot handler,
        Runnable activate)
        implements GroupChannels.Listener {

    @Override
    public void received(int sender, ControlMessage message) {
        int rank = members.rankOf(sender);
        if (rank < 0) {
            return;
        }
        if (message instanceof ConsensusMessage consensusMessage) {
            consensus.received(rank, consensusMessage);
        } else if (!watchdog.handle(rank, message)) {
            handler.received(rank, message);
        }
        activateIfHalted();
    }

    @Override
    public void opened(int sender, GroupChannels.TrafficClass trafficClass) {
        if (trafficClass == GroupChannels.TrafficClass.POINT_TO_POINT) {
            matching.streamOf(members.rankOf(sender));
        }
    }

    @Override
    public void gone(Peer peer) {
        int rank = members.rankOf(peer.id());
        if (rank >= 0) {
            watchdog.onPeerGone(rank, peer);
            consensus.onPeerGone();
            activateIfHalted();
        }
    }

    private void activateIfHalted() {
        if (watchdog.isHalted()) {
            activate.run();
        }
    }
}
