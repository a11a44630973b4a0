package dev.collectives.internal.link.ucx;

import dev.collectives.internal.link.Receiver;
import dev.collectives.internal.link.SignatureMismatch;
import dev.collectives.internal.link.Traffic;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.Memory;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxMemory;
import dev.collectives.ucx.UcxRequest;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a UCX channel. It matches messages by stream only and checks the signature afterwards, so a
 * mismatch is reported and does not hang.
 */
public final class TaggedReader extends TaggedChannel implements Receiver {
    private static final long UNKNOWN = Long.MAX_VALUE;

    private final Traffic traffic;
    private long messages;
    private long lastMessage = UNKNOWN;
    /** How many bytes of the oldest fragment have been delivered. */
    private int taken;

    private boolean direct;

    TaggedReader(UcxLink link, int peerId, UcxEndpoint endpoint, int stream, Traffic traffic) {
        super(link, peerId, endpoint, stream);
        this.traffic = traffic;
    }

    @Override
    public boolean pull(Transfer transfer) {
        while (canPost(transfer)) {
            if (markerIsDue()) {
                receiveNothing();
                markerPosted();
            }
            direct = begun ? direct : transfer.isExposable();
            Fragment fragment = nextFragment(transfer, link.fragmentBytes(transfer.length()), direct);
            post(fragment, registrationOf(fragment, transfer), addressOf(fragment, transfer));
        }
        boolean moved = underWay.element().request.isDone() && deliver(underWay.element(), transfer);
        finishOrWait(transfer);
        return moved;
    }

    private boolean deliver(Fragment fragment, Transfer transfer) {
        UcxRequest request = fragment.request;
        long signature = request.tag() & Transfer.SIGNATURE_MASK;
        if (request.wasTruncated() || (request.succeeded() && signature != transfer.signature())) {
            throw new SignatureMismatch(peerId, transfer, signature);
        }
        requireSuccess(fragment);
        int bytes = (int) Math.min(fragment.bytes - taken, transfer.writable());
        if (fragment.direct) {
            transfer.advance(bytes);
        } else if (bytes > 0) {
            transfer.deliver(Memory.BY_ADDRESS, fragment.staging + taken, bytes);
        }
        taken += bytes;
        traffic.countReceived(false, bytes);
        if (taken < fragment.bytes) {
            return bytes > 0;
        }
        taken = 0;
        messages++;
        link.giveBack(underWay.remove());
        return true;
    }

    private void receiveNothing() {
        Fragment fragment = link.take(0, false);
        underWay.add(fragment);
        post(fragment, null, 0);
    }

    private void post(Fragment fragment, @Nullable UcxMemory within, long address) {
        link.worker()
                .receive(
                        fragment.request,
                        within,
                        address,
                        fragment.bytes,
                        UcxLink.tag(stream, 0),
                        ~Transfer.SIGNATURE_MASK);
    }

    void endsAfter(long messages) {
        lastMessage = messages;
    }

    @Override
    public void close() {
        underWay.forEach(fragment -> fragment.request.cancel());
        link.closing(this);
    }

    /**
     * Receives and discards the remaining messages. They would otherwise stay in UCX's queue, and UCX would keep the
     * sender's memory.
     */
    @Override
    boolean drain() {
        while (true) {
            while (!underWay.isEmpty() && underWay.element().request.isDone()) {
                messages += underWay.element().request.wasCancelled() ? 0 : 1;
                link.giveBack(underWay.remove());
            }
            if (messages >= lastMessage || endpoint.isClosed()) {
                underWay.forEach(fragment -> fragment.request.cancel());
                return underWay.isEmpty();
            }
            if (!underWay.isEmpty()) {
                return false;
            }
            receiveNothing();
        }
    }
}
