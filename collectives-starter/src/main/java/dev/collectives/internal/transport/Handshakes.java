package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.link.shm.Ring;
import dev.collectives.internal.link.shm.RingReader;
import dev.collectives.internal.link.shm.RingWriter;
import dev.collectives.internal.link.ucx.TaggedReader;
import dev.collectives.internal.link.ucx.TaggedWriter;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxMemory;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Opens channels. The sender offers a ring if it can, and the receiver takes it if it can; else both use UCX. A channel has
 * one direction and its receiver has the last word, so two ranks that connect at once cannot disagree.
 */
@SuppressWarnings("EnumOrdinal") // A lane's ordinal is its number on the wire.
final class Handshakes {
    private static final byte[] NO_KEY = {};

    private final Network network;
    private final SharedMemory shared;
    private final Tuning tuning;
    private final ProtocolSelector<RingWriter> selector;
    private final Map<Integer, Offer> offers = new HashMap<>();
    private int lastChannel;

    /** A ring stays until the answer, even if its channel closes, or the peer would attach memory that is gone. */
    private record Offer(
            Peer peer, Outbound channel, @Nullable UcxMemory ring, String noRing) {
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
    }

    void offer(Port port, Peer peer, int remotePort, Port.Lane lane, Outbound channel) {
        if (peer.isGone()) {
            return;
        }
        UcxMemory ring = null;
        String noRing = peer.noRing();
        if (noRing.isEmpty() && shared.isEnabled() && network.sharesHostWith(peer)) {
            try {
                ring = network.worker().allocate(Ring.bytesFor(tuning.ringCells(), tuning.ringBytes()));
                ringIn(ring).cleared();
            } catch (UcxException e) {
                noRing = String.valueOf(e.getMessage());
            }
        }
        offers.put(++lastChannel, new Offer(peer, channel, ring, noRing));
        long address = ring == null ? 0 : ring.address();
        byte[] key = ring == null ? NO_KEY : ring.key();
        peer.send(
                remotePort,
                port.number(),
                new Open(lane.ordinal(), lastChannel, address, tuning.ringCells(), tuning.ringBytes(), key, noRing));
    }

    /** Answers an offer, for a port that may have gone. */
    void answer(@Nullable Port port, Peer peer, Open open) {
        UcxEndpoint endpoint = peer.endpoint();
        if (port == null || port.isShut() || endpoint == null || endpoint.isClosed()) {
            peer.send(new Opened(open.channel(), Opened.REFUSED, ""));
            return;
        }
        Port.Lane lane = Port.Lane.values()[open.lane()];
        String noRing = open.noRing().isEmpty() ? peer.noRing() : open.noRing();
        if (noRing.isEmpty() && open.ringKey().length > 0 && shared.isEnabled()) {
            try {
                UcxAttachment memory = endpoint.attach(open.ringAddress(), open.ringKey());
                Ring ring = new Ring(memory.address(), open.cells(), open.ringBytes());
                port.accept(
                        peer.id(),
                        lane,
                        new RingReader(ring, peer.id(), shared.loansWith(peer), peer.traffic(), memory::close));
                peer.linkedBy(true, "");
                peer.send(new Opened(open.channel(), Opened.RING, ""));
                return;
            } catch (UcxException e) {
                noRing = String.valueOf(e.getMessage());
            }
        }
        TaggedReader reader = network.link().newReader(peer.id(), endpoint, peer.traffic());
        port.accept(peer.id(), lane, reader);
        peer.linkedBy(false, noRing);
        peer.send(new Opened(open.channel(), reader.stream(), noRing));
    }

    void answered(Peer peer, Opened answer) {
        Offer offer = offers.remove(answer.channel());
        if (offer == null) {
            return;
        }
        UcxMemory ring = offer.ring;
        if (answer.stream() == Opened.RING && ring != null) {
            peer.linkedBy(true, "");
            offer.channel.connect(
                    new RingWriter(ringIn(ring), selector, shared.loansWith(peer), peer.traffic(), ring::close));
            return;
        }
        offer.withdraw();
        if (answer.stream() != Opened.REFUSED) {
            peer.linkedBy(false, answer.noRing());
            offer.channel.connect(new TaggedWriter(
                    network.link(),
                    peer.id(),
                    requireNonNull(peer.endpoint()),
                    answer.stream(),
                    peer.traffic(),
                    peer::send));
        }
    }

    void gone(Peer peer) {
        offers.values().stream().filter(offer -> offer.peer.equals(peer)).forEach(Offer::withdraw);
        offers.values().removeIf(offer -> offer.peer.equals(peer));
    }

    private Ring ringIn(UcxMemory memory) {
        return new Ring(memory.address(), tuning.ringCells(), tuning.ringBytes());
    }
}
