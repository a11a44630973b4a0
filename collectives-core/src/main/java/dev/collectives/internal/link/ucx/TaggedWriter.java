package dev.collectives.internal.link.ucx;

import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.Sender;
import dev.collectives.internal.link.Traffic;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.ucx.UcxEndpoint;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a UCX channel. A transfer finishes only when UCX has completed it, so the peer never waits for
 * this rank to make progress again.
 */
public final class TaggedWriter extends TaggedChannel implements Sender {
    private final Traffic traffic;
    private final Consumer<ControlMessage> tellPeer;
    private @Nullable Fragment marker;
    private long messages;

    public TaggedWriter(
            UcxLink link,
            int peerId,
            UcxEndpoint endpoint,
            int stream,
            Traffic traffic,
            Consumer<ControlMessage> tellPeer) {
        super(link, peerId, endpoint, stream);
        this.traffic = traffic;
        this.tellPeer = tellPeer;
    }

    @Override
    public boolean push(Transfer transfer) {
        return link.selector().progress(this, transfer);
    }

    boolean send(Transfer transfer, int fragmentBytes, boolean direct) {
        boolean moved = canPost(transfer) && post(transfer, fragmentBytes, direct);
        while (!underWay.isEmpty() && underWay.element().request.isDone()) {
            Fragment sent = underWay.element();
            requireSuccess(sent);
            if (sent.direct) {
                transfer.advance(sent.bytes);
            }
            link.giveBack(underWay.remove());
            moved = true;
        }
        finishOrWait(transfer);
        return moved;
    }

    private boolean post(Transfer transfer, int fragmentBytes, boolean direct) {
        if (endpoint.isClosed()) {
            throw new LinkFailure(peerId, "its connection is closed");
        }
        long tag = UcxLink.tag(stream, transfer.signature());
        if (markerIsDue()) {
            if (marker == null) {
                marker = link.take(0, false);
            } else if (!marker.request.isDone()) {
                return false;
            }
            endpoint.sendMarker(marker.request, tag);
            markerPosted();
            messages++;
        }
        Fragment fragment = nextFragment(transfer, fragmentBytes, direct);
        if (!fragment.direct && fragment.bytes > 0) {
            transfer.copyTo(fragment.staging, fragment.bytes);
        }
        endpoint.send(
                fragment.request,
                registrationOf(fragment, transfer),
                addressOf(fragment, transfer),
                fragment.bytes,
                tag);
        traffic.count(fragment.direct ? Protocol.DIRECT : Protocol.STAGED, fragment.bytes);
        messages++;
        return true;
    }

    @Override
    public void close() {
        link.selector().abort(this);
        if (marker != null) {
            underWay.add(marker);
        }
        tellPeer.accept(new ControlMessage.Closed(stream, messages));
        link.closing(this);
    }

    @Override
    boolean drain() {
        while (!underWay.isEmpty() && underWay.element().request.isDone()) {
            link.giveBack(underWay.remove());
        }
        return underWay.isEmpty();
    }
}
