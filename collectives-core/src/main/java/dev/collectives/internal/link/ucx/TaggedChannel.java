package dev.collectives.internal.link.ucx;

import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.Transfer;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxMemory;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * One end of a channel through UCX.
 *
 * <p>UCX would queue without bound what a slow receiver has not asked for. So both ends count what passes, and at the same
 * points put in a marker: a message that completes only once it is received. A sender has one marker out at most.
 */
public abstract sealed class TaggedChannel permits TaggedWriter, TaggedReader {
    private static final long BYTES_PER_MARKER = 2 << 20;
    private static final long LEAST_COUNTED = 32 << 10;

    final UcxLink link;
    final int peerId;
    final UcxEndpoint endpoint;
    final int stream;
    final ArrayDeque<Fragment> underWay = new ArrayDeque<>();

    /** Of the present transfer: whether a fragment has been posted, and how many bytes have. */
    boolean begun;

    long posted;
    private long sinceMarker;

    TaggedChannel(UcxLink link, int peerId, UcxEndpoint endpoint, int stream) {
        this.link = link;
        this.peerId = peerId;
        this.endpoint = endpoint;
        this.stream = stream;
    }

    public final int stream() {
        return stream;
    }

    /** Whether UCX may still touch a user's memory. It cannot cancel a matched message, except by closing the endpoint. */
    public final boolean holdsUserMemory() {
        return !endpoint.isClosed()
                && underWay.stream().anyMatch(fragment -> fragment.direct && !fragment.request.isDone());
    }

    /** Winds a closed channel down, and tells whether that is over. */
    abstract boolean drain();

    final boolean canPost(Transfer transfer) {
        return (!begun || posted < transfer.length()) && underWay.size() < UcxLink.WINDOW;
    }

    final boolean markerIsDue() {
        return sinceMarker >= BYTES_PER_MARKER;
    }

    final void markerPosted() {
        sinceMarker = 0;
    }

    /** The transfer's next fragment, which the caller must post. */
    final Fragment nextFragment(Transfer transfer, int fragmentBytes, boolean direct) {
        begun = true;
        Fragment fragment = link.take((int) transfer.fragment(transfer.length() - posted, fragmentBytes), direct);
        posted += fragment.bytes;
        sinceMarker += Math.max(LEAST_COUNTED, fragment.bytes);
        underWay.add(fragment);
        return fragment;
    }

    final long addressOf(Fragment latest, Transfer transfer) {
        return latest.direct ? transfer.address() + posted - latest.bytes : latest.staging;
    }

    static @Nullable UcxMemory registrationOf(Fragment fragment, Transfer transfer) {
        if (fragment.bytes == 0) {
            return null;
        }
        if (!fragment.direct) {
            return fragment.registration;
        }
        return transfer.memory().allocation() instanceof Registered shared ? shared.registration() : null;
    }

    /** Finishes the transfer if nothing of it is left, and else asks for progress. */
    final void finishOrWait(Transfer transfer) {
        if (begun && posted == transfer.length() && underWay.isEmpty()) {
            begun = false;
            posted = 0;
            transfer.finish();
        } else {
            link.askForProgress();
        }
    }

    final void requireSuccess(Fragment fragment) {
        if (!fragment.request.succeeded()) {
            throw new LinkFailure(peerId, fragment.request.describeStatus());
        }
    }
}
