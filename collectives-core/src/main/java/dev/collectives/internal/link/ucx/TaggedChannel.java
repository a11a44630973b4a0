package dev.collectives.internal.link.ucx;

import dev.collectives.internal.link.ChannelEnd;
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
abstract sealed class TaggedChannel implements ChannelEnd permits TaggedWriter, TaggedReader {
    private static final long BYTES_PER_CREDIT = 2 << 20;
    private static final long MIN_CHARGED_BYTES = 32 << 10;

    final TaggedStreams streams;
    final int peerId;
    final UcxEndpoint endpoint;
    final int stream;
    final ArrayDeque<Fragment> inFlight = new ArrayDeque<>();

    /** Whether a fragment of the current transfer has been posted. An empty transfer has one fragment too. */
    boolean started;

    /** How many bytes of the current transfer have been posted. */
    long posted;

    private long bytesSinceCredit;

    TaggedChannel(TaggedStreams streams, int peerId, UcxEndpoint endpoint, int stream) {
        this.streams = streams;
        this.peerId = peerId;
        this.endpoint = endpoint;
        this.stream = stream;
    }

    final int stream() {
        return stream;
    }

    /**
     * Returns whether UCX may still access a user's memory. Only closing the endpoint cancels a message that UCX has
     * matched.
     */
    @Override
    public final boolean holdsUserMemory() {
        return !inFlight.isEmpty()
                && !endpoint.isClosed()
                && inFlight.stream().anyMatch(fragment -> fragment.direct && !fragment.request.isDone());
    }

    /** Continues the shutdown of a closed channel, and returns whether it is complete. */
    abstract boolean drain();

    final boolean canPost(Transfer transfer) {
        return (!started || posted < transfer.length()) && inFlight.size() < TaggedStreams.WINDOW;
    }

    final boolean creditIsDue() {
        return bytesSinceCredit >= BYTES_PER_CREDIT;
    }

    final void creditPosted() {
        bytesSinceCredit = 0;
    }

    /** Returns the transfer's next fragment, which the caller must post. */
    final Fragment nextFragment(Transfer transfer, int fragmentBytes, boolean direct) {
        started = true;
        Fragment fragment = streams.acquireFragment(
                (int) transfer.fragmentLength(transfer.length() - posted, fragmentBytes), direct);
        posted += fragment.bytes;
        bytesSinceCredit += Math.max(MIN_CHARGED_BYTES, fragment.bytes);
        inFlight.add(fragment);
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
        return transfer.memory().allocation() instanceof RegisteredMemory shared ? shared.registration() : null;
    }

    /** Finishes the transfer if all its fragments are complete, and otherwise requests progress from UCX. */
    final void finishOrWait(Transfer transfer) {
        if (started && posted == transfer.length() && inFlight.isEmpty()) {
            started = false;
            posted = 0;
            transfer.finish();
        } else {
            streams.requestProgress();
        }
    }

    final void requireSuccess(Fragment fragment) {
        if (!fragment.request.succeeded()) {
            throw new LinkFailure(peerId, fragment.request.describeStatus());
        }
    }
}
