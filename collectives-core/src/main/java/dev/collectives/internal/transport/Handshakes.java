package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.link.shm.RingLayout;
import dev.collectives.internal.link.shm.RingReader;
import dev.collectives.internal.link.shm.RingWriter;
import dev.collectives.internal.link.ucx.TaggedReader;
import dev.collectives.internal.link.ucx.TaggedWriter;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
import dev.collectives.internal.wire.ControlMessage.RemoteMemory;
import dev.collectives.internal.wire.Feature;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxMemory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Opens channels. A channel carries data in one direction.
 *
 * <p>The sender sends {@code Open}, with a ring if the two ranks can share memory. The receiver attaches the ring if it
 * can, and answers with a probe page of its own memory. Otherwise it answers with a UCX stream. If the sender cannot
 * map the probe, it opens the channel again without a ring.
 *
 * <p>So a pair uses rings only if each rank can map the other's memory, and otherwise uses UCX in both directions. The
 * result does not depend on which rank opens first, and is settled before any transfer starts.
 */
@SuppressWarnings("EnumOrdinal") // A traffic class's ordinal is its number on the wire.
final class Handshakes {
    private final ControlPlane controlPlane;
    private final SharedBufferRegistry shared;
    private final Tuning tuning;
    private final ProtocolSelector<RingWriter> selector;
    private final RingProbe probe;
    private final Map<Integer, PendingOpen> pending = new HashMap<>();
    private final List<Deferred> deferred = new ArrayList<>();
    private int lastChannel;

    /** A request to open a channel to a peer. */
    record OpenRequest(
            GroupChannels group,
            Peer peer,
            int remoteContextId,
            GroupChannels.TrafficClass trafficClass,
            OutboundChannel channel) {}

    /** An {@code Open} that arrived before the endpoint to its sender was ready to attach memory. */
    private record Deferred(GroupChannels group, Peer peer, Open open) {}

    /**
     * An {@code Open} that awaits its answer. The ring stays allocated until then, even if the channel closes, because
     * the peer may be attaching it.
     */
    private record PendingOpen(
            OpenRequest request, @Nullable UcxMemory ring) {
        void withdraw() {
            if (ring != null) {
                ring.close();
            }
        }
    }

    Handshakes(
            ControlPlane controlPlane,
            SharedBufferRegistry shared,
            Tuning tuning,
            ProtocolSelector<RingWriter> selector) {
        this.selector = selector;
        this.controlPlane = controlPlane;
        this.shared = shared;
        this.tuning = tuning;
        probe = new RingProbe(controlPlane.worker());
    }

    void open(OpenRequest request) {
        Peer peer = request.peer;
        if (peer.isGone()) {
            return;
        }
        UcxMemory ring = null;
        String noRing = peer.fallbackReason();
        if (noRing.isEmpty()
                && shared.isEnabled()
                && peer.member().sharesMemory()
                && controlPlane.sharesHostWith(peer)) {
            try {
                ring = controlPlane.worker().allocate(RingLayout.bytesFor(tuning.ringCells(), tuning.ringBytes()));
                ringIn(ring).cleared();
            } catch (UcxException e) {
                noRing = String.valueOf(e.getMessage());
            }
        }
        pending.put(++lastChannel, new PendingOpen(request, ring));
        RemoteMemory mapping = ring == null ? RemoteMemory.NONE : new RemoteMemory(ring.address(), ring.key());
        peer.send(
                request.remoteContextId,
                request.group.contextId(),
                new Open(
                        request.trafficClass.ordinal(),
                        lastChannel,
                        mapping,
                        tuning.ringCells(),
                        tuning.ringBytes(),
                        noRing));
    }

    /** Answers a peer's {@code Open}. The group is null if this rank has closed it. */
    void onOpen(@Nullable GroupChannels group, Peer peer, Open open) {
        UcxEndpoint endpoint = peer.endpoint();
        if (group == null
                || group.areChannelsClosed()
                || endpoint == null
                || endpoint.isClosed()
                || open.trafficClass() < 0
                || open.trafficClass() >= GroupChannels.TrafficClass.values().length) {
            peer.send(new Opened(open.channel(), Opened.REFUSED, "", RemoteMemory.NONE));
            return;
        }
        if (!endpoint.isWireupComplete()) {
            deferred.add(new Deferred(group, peer, open));
            controlPlane.link().requestProgress();
            return;
        }
        GroupChannels.TrafficClass trafficClass = GroupChannels.TrafficClass.values()[open.trafficClass()];
        String noRing = open.fallbackReason().isEmpty() ? peer.fallbackReason() : open.fallbackReason();
        if (noRing.isEmpty() && open.ring().exists() && shared.isEnabled()) {
            try {
                RemoteMemory own = peer.shares(Feature.MUTUAL_RINGS) ? probe.own() : RemoteMemory.NONE;
                UcxAttachment memory =
                        peer.attach(open.ring().address(), open.ring().key());
                RingLayout ring = new RingLayout(memory.address(), open.cells(), open.ringBytes());
                group.accept(
                        peer.id(),
                        trafficClass,
                        new RingReader(ring, peer.id(), shared.mappingsWith(peer), peer.traffic(), memory::close));
                peer.onChannelOpened(true, "");
                peer.send(new Opened(open.channel(), Opened.RING, "", own));
                return;
            } catch (UcxException e) {
                noRing = String.valueOf(e.getMessage());
            }
        }
        TaggedReader reader = controlPlane.link().newReader(peer.id(), endpoint, peer.traffic());
        group.accept(peer.id(), trafficClass, reader);
        peer.onChannelOpened(false, noRing);
        peer.send(new Opened(open.channel(), reader.stream(), noRing, RemoteMemory.NONE));
    }

    /** Retries the deferred requests, and returns whether it answered any. */
    boolean retryDeferred() {
        if (deferred.isEmpty()) {
            return false;
        }
        List<Deferred> waiting = List.copyOf(deferred);
        deferred.clear();
        waiting.forEach(offer -> onOpen(offer.group, offer.peer, offer.open));
        return deferred.size() < waiting.size();
    }

    void onOpened(Peer peer, Opened answer) {
        PendingOpen offer = pending.remove(answer.channel());
        if (offer == null) {
            return;
        }
        if (answer.stream() == Opened.RING && offer.ring != null) {
            takeRing(offer.request, offer.ring, answer.probe());
            return;
        }
        offer.withdraw();
        if (answer.stream() >= 0) {
            peer.onChannelOpened(false, answer.fallbackReason());
            offer.request.channel.connect(new TaggedWriter(
                    controlPlane.link(),
                    peer.id(),
                    requireNonNull(peer.endpoint()),
                    answer.stream(),
                    peer.traffic(),
                    peer::send));
        }
    }

    void gone(Peer peer) {
        pending.values().stream()
                .filter(offer -> offer.request.peer.equals(peer))
                .forEach(PendingOpen::withdraw);
        pending.values().removeIf(offer -> offer.request.peer.equals(peer));
    }

    private void takeRing(OpenRequest request, UcxMemory ring, RemoteMemory theirs) {
        Peer peer = request.peer;
        // A peer that has left has freed its probe. That does not show that rings fail.
        String problem = theirs.exists() && !peer.isGone() ? probe.problemWith(peer, theirs) : "";
        peer.onChannelOpened(problem.isEmpty(), problem);
        if (problem.isEmpty()) {
            request.channel.connect(
                    new RingWriter(ringIn(ring), selector, shared.mappingsWith(peer), peer.traffic(), ring::close));
        } else {
            ring.close();
            open(request);
        }
    }

    private RingLayout ringIn(UcxMemory memory) {
        return new RingLayout(memory.address(), tuning.ringCells(), tuning.ringBytes());
    }
}
