package dev.collectives.internal.transport;

import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.wire.MemberRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The processes that this one knows. It forgets those that have been out of its world for many epochs. */
final class PeerTable {
    /** Until then, the groups of a former member's worlds are closed, and its last messages have come. */
    private static final int WORLDS_REMEMBERED = 16;

    /** The first is this process. Health checks and probes read the list and the ids without the lock. */
    private final List<Peer> peers = new CopyOnWriteArrayList<>();

    private final Map<Integer, Peer> byId = new ConcurrentHashMap<>();
    private final Map<UUID, Peer> byIncarnationId = new HashMap<>();
    private final TrafficCounters trafficOfForgotten = new TrafficCounters();
    private int nextId;
    private int worlds;

    List<Peer> all() {
        return peers;
    }

    @Nullable
    Peer get(int id) {
        return byId.get(id);
    }

    @Nullable
    Peer get(UUID incarnationId) {
        return byIncarnationId.get(incarnationId);
    }

    Peer add(ControlPlane controlPlane, MemberRecord member) {
        return byIncarnationId.computeIfAbsent(member.incarnationId(), _ -> {
            Peer peer = new Peer(controlPlane, nextId++, member);
            byId.put(peer.id(), peer);
            peers.add(peer);
            return peer;
        });
    }

    /** Notes the members of a new world. Removes and returns the peers that are no longer worth knowing. */
    List<Peer> enterWorld(List<Peer> members) {
        worlds++;
        members.forEach(member -> member.lastWorld = worlds);
        List<Peer> old = peers.stream()
                .filter(peer -> worlds - peer.lastWorld > WORLDS_REMEMBERED)
                .toList();
        for (Peer peer : old) {
            peers.remove(peer);
            byId.remove(peer.id());
            byIncarnationId.remove(peer.member().incarnationId());
            trafficOfForgotten.add(peer.traffic());
        }
        return old;
    }

    /** Returns counters whose sum is all the traffic that this process has had. */
    List<TrafficCounters> traffic() {
        return Stream.concat(Stream.of(trafficOfForgotten), peers.stream().map(Peer::traffic))
                .toList();
    }
}
