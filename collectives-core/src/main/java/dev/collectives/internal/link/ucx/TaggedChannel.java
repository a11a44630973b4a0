package dev.collectives.internal.link.ucx;

import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.Transfer;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxMemory;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * One end of a channel that uses UCX's tagged messages.
 *
 * <p>UCX buffers without bound the messages that a slow receiver has not asked for, so the channel has its own flow
 * control. Both ends count the bytes that pass. After every 2 MiB, the sender posts a credit: an empty synchronous
 * send, which completes only when the receiver has posted the matching receive. The sender waits for each credit to
 * complete before it posts the next, so it is never more than two intervals ahead.
 */
public abstract sealed class TaggedChannel permits TaggedWriter, TaggedReader {
    private static final long BYTES_PER_MARKER = 2 << 20;
    private static final long LEAST_COUNTED = 32 << 10;

    final UcxLink link;
    final int peerId;
    final UcxEndpoint endpoint;
    final int stream;
    final ArrayDeque<Fragment> underWay = new ArrayDeque<>();

    /** Whether a fragment of the current transfer has been posted. An empty transfer has one fragment too. */
    boolean begun;

    /** How many bytes of the current transfer have been posted. */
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

    /**
     * Returns whether UCX may still access a user's memory. Only closing the endpoint cancels a message that UCX has
     * matched.
     */
    public final boolean holdsUserMemory() {
        return !endpoint.isClosed()
                && underWay.stream().anyMatch(fragment -> fragment.direct && !fragment.request.isDone());
    }

    /** Continues the shutdown of a closed channel, and returns whether it is complete. */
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

    /** Returns the transfer's next fragment, which the caller must post. */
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

    /** Finishes the transfer if all its fragments are complete, and otherwise requests progress from UCX. */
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
