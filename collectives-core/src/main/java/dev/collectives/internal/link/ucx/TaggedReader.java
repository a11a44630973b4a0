package dev.collectives.internal.link.ucx;

import dev.collectives.internal.link.DeviceStages;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.Receiver;
import dev.collectives.internal.link.SignatureMismatch;
import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxMemory;
import dev.collectives.ucx.UcxRequest;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a UCX channel. It matches messages by stream only and checks the signature afterwards, so a
 * mismatch is reported and does not hang.
 */
final class TaggedReader extends TaggedChannel implements Receiver {
    private static final long UNKNOWN = Long.MAX_VALUE;

    private final TrafficCounters traffic;
    private long messages;
    private long lastMessage = UNKNOWN;
    /** How many bytes of the oldest fragment have been delivered. */
    private int delivered;

    private boolean direct;

    TaggedReader(TaggedStreams streams, int peerId, UcxEndpoint endpoint, int stream, TrafficCounters traffic) {
        super(streams, peerId, endpoint, stream);
        this.traffic = traffic;
    }

    @Override
    public boolean pull(Transfer transfer) {
        while (canPost(transfer)) {
            if (creditIsDue()) {
                postEmptyReceive();
                creditPosted();
            }
            direct = started ? direct : transfer.allowsDirectAccess() || bypassesStages(transfer);
            Fragment fragment = nextFragment(transfer, streams.fragmentBytes(transfer.length()), direct);
            if (direct && transfer.stages() != null) {
                streams.worker()
                        .receiveOnDevice(
                                fragment.request,
                                addressOf(fragment, transfer),
                                fragment.bytes,
                                TaggedStreams.tag(stream, 0),
                                ~Transfer.SIGNATURE_MASK);
            } else {
                post(fragment, registrationOf(fragment, transfer), addressOf(fragment, transfer));
            }
        }
        boolean moved = inFlight.element().request.isDone() && deliver(inFlight.element(), transfer);
        finishOrWait(transfer);
        return moved;
    }

    private boolean bypassesStages(Transfer transfer) {
        DeviceStages stages = transfer.stages();
        if (stages == null || stages.run() == null || !streams.worker().takesDeviceMemory()) {
            return false;
        }
        stages.bypass();
        return true;
    }

    private boolean deliver(Fragment fragment, Transfer transfer) {
        UcxRequest request = fragment.request;
        long signature = request.tag() & Transfer.SIGNATURE_MASK;
        if (request.wasTruncated() || (request.succeeded() && signature != transfer.signature())) {
            throw new SignatureMismatch(peerId, transfer, signature);
        }
        requireSuccess(fragment);
        int bytes = (int) Math.min(fragment.bytes - delivered, transfer.writable());
        if (fragment.direct) {
            transfer.advance(bytes);
        } else if (bytes > 0) {
            transfer.deliver(BoundMemory.BY_ADDRESS, fragment.staging + delivered, bytes);
        }
        delivered += bytes;
        traffic.countReceived(LinkKind.UCX, bytes);
        if (delivered < fragment.bytes) {
            return bytes > 0;
        }
        delivered = 0;
        messages++;
        streams.releaseFragment(inFlight.remove());
        return true;
    }

    private void postEmptyReceive() {
        Fragment fragment = streams.acquireFragment(0, false);
        inFlight.add(fragment);
        post(fragment, null, 0);
    }

    private void post(Fragment fragment, @Nullable UcxMemory within, long address) {
        streams.worker()
                .receive(
                        fragment.request,
                        within,
                        address,
                        fragment.bytes,
                        TaggedStreams.tag(stream, 0),
                        ~Transfer.SIGNATURE_MASK);
    }

    void endsAfter(long messages) {
        lastMessage = messages;
    }

    @Override
    public void close() {
        inFlight.forEach(fragment -> fragment.request.cancel());
        streams.closing(this);
    }

    /**
     * Receives and discards the remaining messages. They would otherwise stay in UCX's queue, and UCX would keep the
     * sender's memory.
     */
    @Override
    boolean drain() {
        while (true) {
            while (!inFlight.isEmpty() && inFlight.element().request.isDone()) {
                messages += inFlight.element().request.wasCancelled() ? 0 : 1;
                streams.releaseFragment(inFlight.remove());
            }
            if (messages >= lastMessage || endpoint.isClosed()) {
                inFlight.forEach(fragment -> fragment.request.cancel());
                return inFlight.isEmpty();
            }
            if (!inFlight.isEmpty()) {
                return false;
            }
            postEmptyReceive();
        }
    }
}
