package dev.collectives.internal.link.ucx;

import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.Sender;
import dev.collectives.internal.link.StagingSender;
import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.ucx.UcxEndpoint;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a UCX channel. A transfer finishes only when UCX has completed it, so the peer never waits for
 * this rank to make progress again.
 */
final class TaggedWriter extends TaggedChannel implements Sender, StagingSender {
    private final TrafficCounters traffic;
    private final Consumer<ControlMessage> sendControl;
    private @Nullable Fragment credit;
    private long messages;

    TaggedWriter(
            TaggedStreams streams,
            int peerId,
            UcxEndpoint endpoint,
            int stream,
            TrafficCounters traffic,
            Consumer<ControlMessage> sendControl) {
        super(streams, peerId, endpoint, stream);
        this.traffic = traffic;
        this.sendControl = sendControl;
    }

    @Override
    public boolean push(Transfer transfer) {
        return streams.selector().progress(this, transfer);
    }

    boolean send(Transfer transfer, int fragmentBytes, boolean direct) {
        boolean posts = canPost(transfer) && post(transfer, fragmentBytes, direct);
        return reap(transfer) || posts;
    }

    @Override
    public boolean stage(Transfer transfer, int fragmentBytes) {
        return send(transfer, fragmentBytes, false);
    }

    @Override
    public boolean reap(Transfer transfer) {

        boolean moved = false;
        while (!inFlight.isEmpty() && inFlight.element().request.isDone()) {
            Fragment sent = inFlight.element();
            requireSuccess(sent);
            if (sent.direct) {
                transfer.advance(sent.bytes);
            }
            streams.releaseFragment(inFlight.remove());
            moved = true;
        }
        finishOrWait(transfer);
        return moved;
    }

    private boolean post(Transfer transfer, int fragmentBytes, boolean direct) {
        if (endpoint.isClosed()) {
            throw new LinkFailure(peerId, "its connection is closed");
        }
        long tag = TaggedStreams.tag(stream, transfer.signature());
        if (creditIsDue()) {
            if (credit == null) {
                credit = streams.acquireFragment(0, false);
            } else if (!credit.request.isDone()) {
                return false;
            }
            endpoint.sendCredit(credit.request, tag);
            creditPosted();
            messages++;
        }
        Fragment fragment = nextFragment(transfer, fragmentBytes, direct);
        traffic.countSent(LinkKind.UCX, start(fragment, transfer, tag), fragment.bytes);

        messages++;
        return true;
    }

    /** Hands the latest fragment to UCX, and returns the protocol under which it counts. */
    private Protocol start(Fragment fragment, Transfer transfer, long tag) {
        boolean onDevice = transfer.stages() != null;
        if (fragment.direct && onDevice) {
            endpoint.sendFromDevice(fragment.request, addressOf(fragment, transfer), fragment.bytes, tag);
            return Protocol.DIRECT;
        }
        if (fragment.direct && !transfer.memory().isFlat()) {
            fragment.runs.clear();
            transfer.forEachRun(posted - fragment.bytes, fragment.bytes, fragment);
            endpoint.send(fragment.request, fragment.runs, tag);
            return Protocol.IOV;
        }
        if (!fragment.direct && fragment.bytes > 0) {
            transfer.copyTo(fragment.staging, fragment.bytes);
        }
        endpoint.send(
                fragment.request,
                registrationOf(fragment, transfer),
                addressOf(fragment, transfer),
                fragment.bytes,
                tag);
        return fragment.direct ? Protocol.DIRECT : onDevice ? Protocol.PIPELINE : Protocol.STAGED;
    }

    @Override
    public void close() {
        streams.selector().abort(this);
        if (credit != null) {
            inFlight.add(credit);
        }
        sendControl.accept(new ControlMessage.Closed(stream, messages));
        streams.closing(this);
    }

    @Override
    boolean drain() {
        while (!inFlight.isEmpty() && inFlight.element().request.isDone()) {
            streams.releaseFragment(inFlight.remove());
        }
        return inFlight.isEmpty();
    }
}
