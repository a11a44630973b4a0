package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.link.shm.Ring;
import dev.collectives.internal.link.shm.RingReader;
import dev.collectives.internal.link.shm.RingWriter;
import dev.collectives.internal.link.ucx.TaggedReader;
import dev.collectives.internal.link.ucx.TaggedWriter;
import dev.collectives.internal.wire.ControlMessage.Mapping;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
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
    private final Network network;
    private final SharedMemory shared;
    private final Tuning tuning;
    private final ProtocolSelector<RingWriter> selector;
    private final RingProbe probe;
    private final Map<Integer, Offer> offers = new HashMap<>();
    private final List<Deferred> deferred = new ArrayList<>();
    private int lastChannel;

    /** A request to open a channel to a peer. */
    record Request(Port port, Peer peer, int remotePort, Port.Lane lane, Outbound channel) {}

    /** An {@code Open} that arrived before the endpoint to its sender was ready to attach memory. */
    private record Deferred(Port port, Peer peer, Open open) {}

    /**
     * An {@code Open} that awaits its answer. The ring stays allocated until then, even if the channel closes, because
     * the peer may be attaching it.
     */
    private record Offer(Request request, @Nullable UcxMemory ring) {
        void withdraw() {
            if (ring != null) {
                ring.close();
            }
        }
    }

    Handshakes(Network network, SharedMemory shared, Tuning tuning, ProtocolSelector<RingWriter> selector) {
        this.selector = selector;
        this.network = network;
        this.shared = shared;
        this.tuning = tuning;
        probe = new RingProbe(network.worker());
    }

    void offer(Request request) {
        Peer peer = request.peer;
        if (peer.isGone()) {
            return;
        }
        UcxMemory ring = null;
        String noRing = peer.noRing();
        if (noRing.isEmpty() && shared.isEnabled() && peer.member().sharesMemory() && network.sharesHostWith(peer)) {
            try {
                ring = network.worker().allocate(Ring.bytesFor(tuning.ringCells(), tuning.ringBytes()));
                ringIn(ring).cleared();
            } catch (UcxException e) {
                noRing = String.valueOf(e.getMessage());
            }
        }
        offers.put(++lastChannel, new Offer(request, ring));
        Mapping mapping = ring == null ? Mapping.NONE : new Mapping(ring.address(), ring.key());
        peer.send(
                request.remotePort,
                request.port.number(),
                new Open(request.lane.ordinal(), lastChannel, mapping, tuning.ringCells(), tuning.ringBytes(), noRing));
    }

    /** Answers a peer's {@code Open}. The group is null if this rank has closed it. */
    void answer(@Nullable Port port, Peer peer, Open open) {
        UcxEndpoint endpoint = peer.endpoint();
        if (port == null
                || port.isShut()
                || endpoint == null
                || endpoint.isClosed()
                || open.lane() < 0
                || open.lane() >= Port.Lane.values().length) {
            peer.send(new Opened(open.channel(), Opened.REFUSED, "", Mapping.NONE));
            return;
        }
        if (!endpoint.isWired()) {
            deferred.add(new Deferred(port, peer, open));
            network.link().askForProgress();
            return;
        }
        Port.Lane lane = Port.Lane.values()[open.lane()];
        String noRing = open.noRing().isEmpty() ? peer.noRing() : open.noRing();
        if (noRing.isEmpty() && open.ring().exists() && shared.isEnabled()) {
            try {
                Mapping own = peer.shares(Feature.MUTUAL_RINGS) ? probe.own() : Mapping.NONE;
                UcxAttachment memory =
                        peer.attach(open.ring().address(), open.ring().key());
                Ring ring = new Ring(memory.address(), open.cells(), open.ringBytes());
                port.accept(
                        peer.id(),
                        lane,
                        new RingReader(ring, peer.id(), shared.loansWith(peer), peer.traffic(), memory::close));
                peer.linkedBy(true, "");
                peer.send(new Opened(open.channel(), Opened.RING, "", own));
                return;
            } catch (UcxException e) {
                noRing = String.valueOf(e.getMessage());
            }
        }
        TaggedReader reader = network.link().newReader(peer.id(), endpoint, peer.traffic());
        port.accept(peer.id(), lane, reader);
        peer.linkedBy(false, noRing);
        peer.send(new Opened(open.channel(), reader.stream(), noRing, Mapping.NONE));
    }

    /** Retries the deferred requests, and returns whether it answered any. */
    boolean answerDeferred() {
        if (deferred.isEmpty()) {
            return false;
        }
        List<Deferred> waiting = List.copyOf(deferred);
        deferred.clear();
        waiting.forEach(offer -> answer(offer.port, offer.peer, offer.open));
        return deferred.size() < waiting.size();
    }

    void answered(Peer peer, Opened answer) {
        Offer offer = offers.remove(answer.channel());
        if (offer == null) {
            return;
        }
        if (answer.stream() == Opened.RING && offer.ring != null) {
            takeRing(offer.request, offer.ring, answer.probe());
            return;
        }
        offer.withdraw();
        if (answer.stream() >= 0) {
            peer.linkedBy(false, answer.noRing());
            offer.request.channel.connect(new TaggedWriter(
                    network.link(),
                    peer.id(),
                    requireNonNull(peer.endpoint()),
                    answer.stream(),
                    peer.traffic(),
                    peer::send));
        }
    }

    void gone(Peer peer) {
        offers.values().stream()
                .filter(offer -> offer.request.peer.equals(peer))
                .forEach(Offer::withdraw);
        offers.values().removeIf(offer -> offer.request.peer.equals(peer));
    }

    private void takeRing(Request request, UcxMemory ring, Mapping theirs) {
        Peer peer = request.peer;
        // A peer that has left has freed its probe. That does not show that rings fail.
        String problem = theirs.exists() && !peer.isGone() ? probe.problemWith(peer, theirs) : "";
        peer.linkedBy(problem.isEmpty(), problem);
        if (problem.isEmpty()) {
            request.channel.connect(
                    new RingWriter(ringIn(ring), selector, shared.loansWith(peer), peer.traffic(), ring::close));
        } else {
            ring.close();
            offer(request);
        }
    }

    private Ring ringIn(UcxMemory memory) {
        return new Ring(memory.address(), tuning.ringCells(), tuning.ringBytes());
    }
}
