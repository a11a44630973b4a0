package dev.collectives.internal.transport;

import dev.collectives.internal.link.Connection;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.link.Link;
import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.Sender;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.transport.GroupChannels.TrafficClass;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
import dev.collectives.internal.wire.ControlMessage.RemoteMemory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Opens channels, each on the best {@link Link} that works for its two ranks. A channel carries data in one direction.
 *
 * <p>The sender sends {@code Open} with an offer of each link that reaches the receiver. The receiver takes the first
 * that it can use, and answers with {@code Opened}. If a link fails at either end, the reason travels in these
 * messages, and from then on both ranks use only the control link with each other. A sender that finds the failure only
 * after the answer opens the channel again. All this is settled before the channel's first transfer starts.
 */
@SuppressWarnings("EnumOrdinal") // A traffic class's ordinal is its number on the wire.
final class Handshakes {
    private final List<Link> links;
    private final ControlLink control;
    private final Tuning tuning;
    private final Map<Integer, PendingOpen> pending = new HashMap<>();
    private final Queue<Deferred> deferred = new ArrayDeque<>();
    private int lastChannel;

    /** A request to open a channel to a peer. */
    record OpenRequest(
            GroupChannels group, Peer peer, int remoteContextId, TrafficClass trafficClass, OutboundChannel channel) {}

    /** An {@code Open} that arrived before the connection to its sender was established. */
    private record Deferred(GroupChannels group, Peer peer, Open open) {}

    private record LinkOffer(LinkKind kind, Link.Offer offer) {}

    /**
     * An {@code Open} that awaits its answer. The offers stand until then, even if the channel closes, because the peer
     * may be attaching their memory.
     */
    private record PendingOpen(OpenRequest request, List<LinkOffer> offers) {
        void withdraw() {
            offers.forEach(made -> made.offer.withdraw());
        }
    }

    /** The links are in order of preference, and end with the control link. */
    Handshakes(List<Link> links, ControlLink control, Tuning tuning) {
        this.links = links;
        this.control = control;
        this.tuning = tuning;
    }

    void open(OpenRequest request) {
        Peer peer = request.peer;
        if (peer.isGone()) {
            return;
        }
        String problem = peer.fallbackReason();
        List<LinkOffer> offers = new ArrayList<>();
        for (Link link : usableLinks(problem)) {
            try {
                Link.Offer offer = link.offer(peer);
                if (offer != null) {
                    offers.add(new LinkOffer(link.kind(), offer));
                }
            } catch (LinkFailure e) {
                problem = e.reason();
            }
        }
        pending.put(++lastChannel, new PendingOpen(request, offers));
        Open open = new Open(
                request.trafficClass.ordinal(),
                lastChannel,
                RemoteMemory.NONE,
                tuning.ringCells(),
                tuning.ringBytes(),
                problem);
        for (LinkOffer made : offers) {
            open = made.offer.addTo(open);
        }
        peer.send(request.remoteContextId, request.group.contextId(), open);
    }

    /** Answers a peer's {@code Open}. The group is null if this rank has closed it. */
    void onOpen(@Nullable GroupChannels group, Peer peer, Open open) {
        Connection connection = peer.connection();
        if (group == null
                || group.areChannelsClosed()
                || connection == null
                || connection.isClosed()
                || open.trafficClass() < 0
                || open.trafficClass() >= TrafficClass.values().length) {
            refuse(peer, open);
        } else if (connection.isEstablished()) {
            accept(group, peer, open);
        } else {
            deferred.add(new Deferred(group, peer, open));
            control.requestProgress();
        }
    }

    /** Retries the deferred requests, and returns whether it answered any. */
    boolean retryDeferred() {
        int waiting = deferred.size();
        // A request leaves the queue only once it is handled, so that an error loses none.
        for (int left = waiting; left > 0; left--) {
            Deferred request = deferred.element();
            onOpen(request.group, request.peer, request.open);
            deferred.remove();
        }
        return deferred.size() < waiting;
    }

    void onOpened(Opened answer) {
        PendingOpen open = pending.get(answer.channel());
        if (open == null) {
            return;
        }
        // An offer leaves the list once it is settled, so that this can be repeated after an error.
        for (List<LinkOffer> offers = open.offers; !offers.isEmpty(); offers.removeFirst()) {
            LinkOffer made = offers.getFirst();
            if (made.offer.isChosenBy(answer)) {
                connect(open.request, made, answer);
            } else {
                made.offer.declined();
            }
        }
        pending.remove(answer.channel());
    }

    void gone(Peer peer) {
        pending.values().stream().filter(open -> open.request.peer.equals(peer)).forEach(PendingOpen::withdraw);
        pending.values().removeIf(open -> open.request.peer.equals(peer));
    }

    private List<Link> usableLinks(String fallbackReason) {
        return fallbackReason.isEmpty() ? links : List.of(control);
    }

    /** A request comes again if the heap was full. Replacing its receiver would tell the sender that the ring is free. */
    private void accept(GroupChannels group, Peer peer, Open open) {
        TrafficClass trafficClass = TrafficClass.values()[open.trafficClass()];
        InboundChannel channel = group.from(peer.id(), trafficClass);
        if (channel.answerTo(open) == null) {
            connectReceiver(channel, peer, open);
        }
        Opened answer = channel.answerTo(open);
        if (answer == null) {
            refuse(peer, open);
        } else {
            group.onOpened(peer.id(), trafficClass);
            peer.send(answer);
        }
    }

    private void connectReceiver(InboundChannel channel, Peer peer, Open open) {
        String problem = open.fallbackReason().isEmpty() ? peer.fallbackReason() : open.fallbackReason();
        for (Link link : usableLinks(problem)) {
            Link.Acceptance accepted = null;
            try {
                accepted = link.accept(peer, open);
            } catch (LinkFailure e) {
                problem = e.reason();
            }
            if (accepted != null) {
                peer.onChannelOpened(link.kind(), problem);
                channel.connect(accepted.receiver(), accepted.answer().withFallbackReason(problem));
                return;
            }
        }
    }

    private static void refuse(Peer peer, Open open) {
        peer.send(new Opened(open.channel(), Opened.REFUSED, "", RemoteMemory.NONE));
    }

    private void connect(OpenRequest request, LinkOffer chosen, Opened answer) {
        Sender sender;
        try {
            sender = chosen.offer.connect(answer);
        } catch (LinkFailure e) {
            request.peer.onChannelOpened(control.kind(), e.reason());
            chosen.offer.withdraw();
            open(request);
            return;
        }
        request.peer.onChannelOpened(chosen.kind, answer.fallbackReason());
        request.channel.connect(sender);
    }
}
